import { Link } from "react-router";
import { Revealed } from "@/components/content/Revealed";
import classes from "./files.module.css";
import { placeOf } from "./places";

/** The folder's path, each part a link. */
export function Breadcrumbs({ root, folder }: { root: string; folder: string }) {
  const names = folder.split("/").filter(Boolean);
  return (
    <nav className={classes.breadcrumbs} aria-label="Folder">
      {[root, ...names].map((name, depth) => {
        const path = names.slice(0, depth).join("/");
        return (
          <Link key={path} to={placeOf(path)}>
            <Revealed>{name}</Revealed>
          </Link>
        );
      })}
    </nav>
  );
}
