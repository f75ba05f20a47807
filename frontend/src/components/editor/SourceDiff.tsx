import { Stack } from "@mantine/core";
import { useMemo } from "react";
import { type BundleFile, isBundle, unpack } from "@/api/bundles";
import { FileCard } from "@/components/content/FileCard";
import { Remark } from "@/components/content/Remark";
import { TextDiff } from "@/components/diff/TextDiff";
import { isSameFile } from "./bundleFiles";

type Props = { label: string; before: string; after: string; maxHeight?: string };

/** How two sources differ: file by file, if either is a bundle. */
export function SourceDiff(props: Props) {
  return isBundle(props.before) || isBundle(props.after) ? <BundleDiff {...props} /> : <TextDiff {...props} />;
}

function BundleDiff({ label, before, after, maxHeight }: Props) {
  const [older, newer] = useMemo(() => [unpack(before), unpack(after)] as const, [before, after]);
  const paths = new Set([...newer.files.keys(), ...(before ? older.files.keys() : [])]);
  const changed = [...paths].filter((path) => !isSameFile(older.files.get(path), newer.files.get(path)));

  return (
    <Stack component="section" aria-label={label} gap={10} mah={maxHeight} mih={0} style={{ overflowY: "auto" }}>
      {before === after && <Remark>The files are the same.</Remark>}
      {older.entry && newer.entry && older.entry !== newer.entry && (
        <Remark>The flow now starts at {newer.entry}.</Remark>
      )}
      {changed.map((path) => (
        <div key={path}>
          <FileDiff path={path || "YAML"} before={older.files.get(path)} after={newer.files.get(path)} />
        </div>
      ))}
    </Stack>
  );
}

type Sides = { before: BundleFile | undefined; after: BundleFile | undefined };

function FileDiff({ path, before, after }: Sides & { path: string }) {
  const note = noteOn({ before, after });
  const title = note ? `${path} (${note})` : path;
  const isBinary = before?.binary || after?.binary;
  if (isBinary || before?.content === after?.content) {
    return <FileCard title={title}>{isBinary && <Remark>This file is not text.</Remark>}</FileCard>;
  }
  return <TextDiff label={title} before={before?.content ?? ""} after={after?.content ?? ""} />;
}

function noteOn({ before, after }: Sides): string | undefined {
  if (!after) return "deleted";
  if (!before) return after.executable ? "new, executable" : "new";
  if (before.executable !== after.executable) return after.executable ? "now executable" : "no longer executable";
}
