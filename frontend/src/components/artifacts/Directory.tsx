import { useDisclosure } from "@mantine/hooks";
import { IconFile, IconFolderFilled, IconFolderOpen } from "@tabler/icons-react";
import { type ArtifactEntry, useArtifactEntries } from "@/api/artifacts";
import { useContentUrls } from "@/api/contentUrls";
import { FileView } from "@/components/content/FileView";
import { Remark } from "@/components/content/Remark";
import { Revealed } from "@/components/content/Revealed";
import { Loaded } from "@/components/feedback/Loaded";
import { foldersFirst } from "@/components/files/foldersFirst";
import { pathIn } from "@/components/files/places";
import { formatBytes } from "@/lib/bytes";
import classes from "./artifacts.module.css";

type Place = { artifact: number; path: string };

/** A folder of a directory artifact. Its folders and files open in place. */
export function Directory({ artifact, path }: Place) {
  return (
    <Loaded query={useArtifactEntries(artifact, path)}>
      {({ items, has_more }) => (
        <>
          {items.length === 0 && <Remark>This folder is empty.</Remark>}
          <ul className={classes.entries}>
            {foldersFirst(items).map((entry) => (
              <Entry key={entry.name} artifact={artifact} path={pathIn(path, entry.name)} entry={entry} />
            ))}
          </ul>
          {has_more && <Remark data-cut>There are more entries. Download the folder to see them all.</Remark>}
        </>
      )}
    </Loaded>
  );
}

function Entry({ artifact, path, entry: { name, kind, size, display } }: Place & { entry: ArtifactEntry }) {
  const urls = useContentUrls();
  const [open, { toggle }] = useDisclosure();
  const FolderIcon = open ? IconFolderOpen : IconFolderFilled;
  const Icon = kind === "file" ? IconFile : FolderIcon;
  return (
    <li>
      <button type="button" aria-expanded={open} onClick={toggle}>
        <Icon size={15} aria-hidden />
        <span>
          <Revealed>{name}</Revealed>
        </span>
        {kind === "file" && <small>{formatBytes(size)}</small>}
      </button>
      {open && kind === "folder" && <Directory artifact={artifact} path={path} />}
      {open && kind === "file" && (
        <FileView
          title={path}
          size={size}
          display={display}
          url={urls.artifact(artifact, "content", path)}
          downloadUrl={urls.artifact(artifact, "download", path)}
        />
      )}
    </li>
  );
}
