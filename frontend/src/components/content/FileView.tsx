import { ActionIcon, Tooltip } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconChevronDown, IconChevronUp, IconCode } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Attachment } from "@/api/types";
import { DownloadButton, FileCard } from "./FileCard";
import { NotText, TextFile } from "./TextFile";

type Props = {
  title: string;
  size: number;
  /** Null for a folder, which needs children. */
  display: Attachment["kind"] | null;
  url: string;
  downloadUrl?: string;
  startsFolded?: boolean;
  actions?: ReactNode;
  /** Shown in the place of the content. */
  children?: ReactNode;
};

/** A file that never changes, shown as what it is, in a card that folds. */
export function FileView({ title, size, display, url, downloadUrl = url, startsFolded, actions, children }: Props) {
  const [folded, fold] = useDisclosure(startsFolded);
  // Rendering leaves things out, such as where a link leads, so the source is a click away.
  const [asSource, source] = useDisclosure();

  const buttons = (
    <>
      {!folded && actions}
      {display === "markdown" && !folded && !children && (
        <Tooltip label="Show the source">
          <ActionIcon
            aria-label="Show the source"
            aria-pressed={asSource}
            variant={asSource ? "default" : "subtle"}
            onClick={source.toggle}
          >
            <IconCode size={15} />
          </ActionIcon>
        </Tooltip>
      )}
      <DownloadButton url={downloadUrl} path={title} />
      <ActionIcon aria-label={`Show ${title}`} aria-expanded={!folded} onClick={fold.toggle}>
        {folded ? <IconChevronDown size={15} /> : <IconChevronUp size={15} />}
      </ActionIcon>
    </>
  );
  return (
    <FileCard title={title} size={size} actions={buttons}>
      {!folded && (children || <Content url={url} title={title} display={asSource ? "text" : display} />)}
    </FileCard>
  );
}

function Content({ url, title, display }: Pick<Props, "url" | "title" | "display">) {
  if (display === "image") return <img src={url} alt={title} />;
  return !display || display === "binary" ? <NotText /> : <TextFile url={url} as={display} />;
}
