import { Link } from "react-router";
import { ZipButton } from "@/components/artifacts/ZipButton";
import { Revealed } from "@/components/content/Revealed";
import classes from "./files.module.css";
import { placeOf } from "./places";

/** The folder's path as the steps see it, each part a link, and the download of the whole tree. */
export function Breadcrumbs({ folder, zipUrl }: { folder: string; zipUrl: string }) {
  const names = folder.split("/").filter(Boolean);
  return (
    <div className={classes.bar}>
      <nav className={classes.breadcrumbs} aria-label="Folder">
        {["flow", ...names].map((name, depth) => {
          const path = names.slice(0, depth).join("/");
          return (
            <Link key={path} to={placeOf(path)}>
              <Revealed>{name}</Revealed>
            </Link>
          );
        })}
      </nav>
      <ZipButton url={zipUrl}>Download all</ZipButton>
    </div>
  );
}
