import { CloseButton } from "@mantine/core";
import { Link } from "react-router";
import type { FolderEntry } from "@/api/types";
import { DownloadButton, FileCard } from "@/components/content/FileCard";
import { TextFile } from "@/components/content/TextFile";
import classes from "./files.module.css";
import { placeOf } from "./places";

/** A file as text, whatever it is: nothing that a step wrote is rendered or run. */
export function Preview({ url, folder, file }: { url: string; folder: string; file: FolderEntry }) {
  const { name, size, modified_at } = file;
  const actions = (
    <>
      <DownloadButton url={url} path={name} />
      <CloseButton component={Link} to={placeOf(folder)} aria-label="Close the file" />
    </>
  );
  return (
    <div className={classes.preview}>
      <FileCard title={name} size={size} actions={actions}>
        <TextFile url={url} version={`${modified_at} ${size}`} as={/\.(diff|patch)$/.test(name) ? "diff" : "text"} />
      </FileCard>
    </div>
  );
}
