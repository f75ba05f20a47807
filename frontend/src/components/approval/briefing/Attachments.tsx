import { useContentUrls } from "@/api/contentUrls";
import type { Approval } from "@/api/types";
import { FileView } from "@/components/content/FileView";
import { Prose } from "@/components/content/Prose";
import { Section } from "@/components/layout/Section";

// A checkpoint can have a hundred files, and each open one is a request.
const MOST_OPEN = 20;

/** The files of a request, as they were when it was made. */
export function Attachments({ approval: { name, files, cannot_open_files_reason: blocked } }: { approval: Approval }) {
  const urls = useContentUrls();
  if (files.length === 0) return null;
  if (blocked) {
    return (
      <Section title="Files">
        <Prose>{blocked}</Prose>
      </Section>
    );
  }
  return (
    <Section title="Files">
      {files.map(({ path, kind, size }, index) => (
        <FileView
          key={path}
          title={path}
          size={size}
          display={kind}
          url={urls.attachment(name, path)}
          startsFolded={index >= MOST_OPEN}
        />
      ))}
    </Section>
  );
}
