import { useMemo } from "react";
import { type Bundle, pack, unpack } from "@/api/bundles";
import type { Editing } from "@/components/editor/state/useEditing";
import { useUrlState } from "@/lib/useUrlState";

export type BundleEditing = ReturnType<typeof useBundle>;

/** The files being edited, and the one that is open, which the address names. */
export function useBundle(editing: Editing) {
  const [url, setUrl] = useUrlState<"file" | "step">();
  const bundle = useMemo(() => unpack(editing.source), [editing.source]);
  const { diagnostics = [], reached = [], agent_files = [], graph } = editing.analysis ?? {};
  const isSound = graph && editing.analysis?.source === editing.source;

  return {
    editing,
    bundle,
    path: url.file && bundle.files.has(url.file) ? url.file : bundle.entry,
    step: url.step,
    go: setUrl,
    change: (changed: Bundle) => editing.write(pack(changed)),
    problemsIn: (path: string) => diagnostics.filter(({ file }) => file === path),
    /** A broken flow may reach more once it is mended. */
    isUnused: (path: string) => Boolean(isSound) && ![...reached, ...agent_files].includes(path),
  };
}
