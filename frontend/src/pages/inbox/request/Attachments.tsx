import { ActionIcon, Tooltip } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconChevronDown, IconChevronUp, IconCode } from "@tabler/icons-react";
import { useContentUrls } from "@/api/contentUrls";
import type { Approval, Attachment } from "@/api/types";
import { DownloadButton, FileCard } from "@/components/content/FileCard";
import { NotText, TextFile } from "@/components/content/TextFile";
import { Section } from "@/components/layout/Section";

/** The files of a request, as they were when it was made. */
export function Attachments({ approval: { name, files } }: { approval: Approval }) {
  const urls = useContentUrls();
  if (files.length === 0) return null;
  return (
    <Section title="Files">
      {files.map((file) => (
        <AttachedFile key={file.path} file={file} url={urls.attachment(name, file.path)} />
      ))}
    </Section>
  );
}

function AttachedFile({ file: { path, kind, size }, url }: { file: Attachment; url: string }) {
  const [folded, fold] = useDisclosure();
  // Rendering leaves things out, such as where a link leads, so the source is a click away.
  const [asSource, source] = useDisclosure();

  const actions = (
    <>
      {kind === "markdown" && (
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
      <DownloadButton url={url} path={path} />
      <ActionIcon aria-label={`Show ${path}`} aria-expanded={!folded} onClick={fold.toggle}>
        {folded ? <IconChevronDown size={15} /> : <IconChevronUp size={15} />}
      </ActionIcon>
    </>
  );
  return (
    <FileCard title={path} size={size} actions={actions}>
      {!folded && <Content url={url} path={path} kind={asSource ? "text" : kind} />}
    </FileCard>
  );
}

function Content({ url, path, kind }: Pick<Attachment, "path" | "kind"> & { url: string }) {
  if (kind === "image") return <img src={url} alt={path} />;
  return kind === "binary" ? <NotText /> : <TextFile url={url} as={kind} />;
}
