import { NativeSelect } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useContentUrls } from "@/api/contentUrls";
import type { Artifact } from "@/api/types";
import { FileCard } from "@/components/content/FileCard";
import { FileView } from "@/components/content/FileView";
import { Remark } from "@/components/content/Remark";
import { Changes } from "./Changes";
import { Directory } from "./Directory";
import { useFilesBlocked } from "./useFilesBlocked";

type Props = {
  execution: string;
  title: string;
  artifact: Artifact;
  /** What earlier attempts made in its place, to compare it with. */
  earlier?: { attempt: number; id: number }[];
  downloadUrl?: string;
  startsFolded?: boolean;
};

export function ArtifactCard({
  execution,
  title,
  artifact: { id, role, kind, size, display },
  earlier = [],
  downloadUrl,
  startsFolded,
}: Props) {
  const urls = useContentUrls();
  const blocked = useFilesBlocked(execution, "open artifacts", role === "input" || role === "worktree");
  const [since, setSince] = useInputState("");

  if (blocked) {
    return (
      <FileCard title={title} size={size}>
        <Remark>{blocked}</Remark>
      </FileCard>
    );
  }

  const comparisons = earlier.map((each) => ({
    value: String(each.id),
    label: `Changes since attempt ${each.attempt}`,
  }));
  const picker = comparisons.length > 0 && (
    <NativeSelect
      size="xs"
      aria-label={`Compare ${title}`}
      data={[{ value: "", label: "Content" }, ...comparisons]}
      value={since}
      onChange={setSince}
    />
  );
  return (
    <FileView
      title={title}
      size={size}
      display={display}
      url={urls.artifact(id, "content")}
      downloadUrl={downloadUrl ?? urls.artifact(id, "download")}
      startsFolded={startsFolded}
      actions={picker}
    >
      {since ? (
        <Changes artifact={id} since={Number(since)} />
      ) : (
        kind === "directory" && <Directory artifact={id} path="" />
      )}
    </FileView>
  );
}
