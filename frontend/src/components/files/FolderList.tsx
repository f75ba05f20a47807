import { IconFile, IconFileUnknown, IconFolderFilled } from "@tabler/icons-react";
import { Link } from "react-router";
import type { FolderEntry } from "@/api/types";
import { Remark } from "@/components/content/Remark";
import { Revealed } from "@/components/content/Revealed";
import { TimeAgo } from "@/components/Time";
import { formatBytes } from "@/lib/bytes";
import { formatCount } from "@/lib/plural";
import classes from "./files.module.css";
import { foldersFirst } from "./foldersFirst";
import { pathIn, placeOf } from "./places";

// The server's limit.
const MOST_LISTED = 1000;
const ICONS = { file: IconFile, folder: IconFolderFilled, other: IconFileUnknown };

type Props = { folder: string; entries: FolderEntry[]; open: FolderEntry | undefined };

export function FolderList({ folder, entries, open }: Props) {
  return (
    <>
      <ul className={classes.entries} aria-label="Files">
        {foldersFirst(entries).map((entry) => (
          <li key={entry.name} aria-current={entry === open || undefined}>
            <Entry folder={folder} entry={entry} />
          </li>
        ))}
      </ul>
      {entries.length >= MOST_LISTED && <Remark>Only the first {formatCount(MOST_LISTED)} entries are listed.</Remark>}
    </>
  );
}

function Entry({ folder, entry: { name, kind, size, modified_at } }: { folder: string; entry: FolderEntry }) {
  const Icon = ICONS[kind];
  const cells = (
    <>
      <Icon size={16} aria-hidden />
      <span>
        <Revealed>{name}</Revealed>
      </span>
      <small>{kind === "file" && formatBytes(size)}</small>
      <TimeAgo at={modified_at} />
    </>
  );
  if (kind === "other") return <div title="A link or a special file, which is never opened">{cells}</div>;
  return <Link to={kind === "folder" ? placeOf(pathIn(folder, name)) : placeOf(folder, name)}>{cells}</Link>;
}
