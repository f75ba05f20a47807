import { IconBinary } from "@tabler/icons-react";
import type { BundleFile } from "@/api/bundles";
import { useFileEditing } from "@/components/editor/state/useFileEditing";
import { CodeEditor, type CodeEditorProps } from "@/components/editor/text/CodeEditor";
import { EmptyState } from "@/components/feedback/EmptyState";
import { extensionsFor } from "./languages";
import type { BundleEditing } from "./useBundle";

type Props = Pick<CodeEditorProps, "ref" | "chosen" | "onCursor"> & { project: BundleEditing; file: BundleFile };

export function FileEditor({ project: { editing, path }, file, ...editor }: Props) {
  const opened = useFileEditing(editing, path);
  if (file.binary) {
    return (
      <EmptyState icon={IconBinary} title="This file is not text">
        It is saved with the flow, byte for byte.
      </EmptyState>
    );
  }
  return <CodeEditor {...editor} editing={opened} extensions={() => extensionsFor(path)} />;
}
