import { useMemo } from "react";
import { rewriteFile, unpack } from "@/api/bundles";
import type { Editing } from "./useEditing";

/** One file of what is being edited, as if it were the whole source. */
export function useFileEditing(editing: Editing, path: string): Editing {
  const whole = editing.analysis;
  const source = useMemo(() => unpack(editing.source).files.get(path)?.content ?? "", [editing.source, path]);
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

  return { ...editing, source, analysis, write };
}
