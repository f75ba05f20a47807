import { ActionIcon, Tooltip } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { formatBytes } from "@/lib/bytes";
import classes from "./file.module.css";
import { Revealed } from "./Revealed";

type Props = { title: string; size?: number; actions?: ReactNode; children?: ReactNode };

/** A frame around a file or a diff, under its name. */
export function FileCard({ title, size, actions, children }: Props) {
  return (
    <figure className={classes.card} aria-label={title}>
      <figcaption>
        <strong>
          <Revealed>{title}</Revealed>
        </strong>
        <small>{size !== undefined && formatBytes(size)}</small>
        {actions}
      </figcaption>
      {children}
    </figure>
  );
}

export function DownloadButton({ url, path }: { url: string; path: string }) {
  const name = path.split("/").at(-1);
  return (
    <Tooltip label="Download">
      <ActionIcon component="a" href={url} download={name} aria-label={`Download ${name}`}>
        <IconDownload size={15} />
      </ActionIcon>
    </Tooltip>
  );
}
