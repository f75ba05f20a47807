import { IconBinary } from "@tabler/icons-react";
import { useMemo } from "react";
import { type BundleFile, rewriteFile, unpack } from "@/api/bundles";
import { CodeEditor, type CodeEditorProps } from "@/components/editor/text/CodeEditor";
import { EmptyState } from "@/components/feedback/EmptyState";
import { extensionsFor } from "./languages";
import type { BundleEditing } from "./useBundle";

type Props = Pick<CodeEditorProps, "ref" | "chosen" | "onCursor"> & { project: BundleEditing; file: BundleFile };

/** The open file, as if it were the whole source. */
export function FileEditor({ project: { editing, path }, file, ...editor }: Props) {
  const whole = editing.analysis;
  const analysis = useMemo(() => {
    const analyzed = whole && unpack(whole.source).files.get(path);
    return (
      analyzed && {
        ...whole,
        source: analyzed.content,
        diagnostics: whole.diagnostics.filter((each) => each.file === path),
      }
    );
  }, [whole, path]);

  function write(text: string, burst?: string) {
    editing.write(
      rewriteFile(editing.newest().source, path, () => text),
      burst && `${burst} ${path}`,
    );
  }

  if (file.binary) {
    return (
      <EmptyState icon={IconBinary} title="This file is not text">
        It is saved with the flow, byte for byte.
      </EmptyState>
    );
  }
  return (
    <CodeEditor
      {...editor}
      editing={{ ...editing, source: file.content, analysis, write }}
      extensions={() => extensionsFor(path)}
    />
  );
}
