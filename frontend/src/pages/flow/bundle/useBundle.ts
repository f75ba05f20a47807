import { useMemo } from "react";
import { type Bundle, type BundleFile, pack, unpack, YAML } from "@/api/bundles";
import { withFile } from "@/components/editor/bundleFiles";
import type { Editing } from "@/components/editor/state/useEditing";
import { foreseen, itemsOf, mapOf, textFor } from "@/components/form/data";
import { useUrlState } from "@/lib/useUrlState";
import { listAfter } from "./tree";

export type BundleEditing = ReturnType<typeof useBundle>;

/** The files being edited, and the one that is open, which the address names. */
export function useBundle(editing: Editing) {
  const [url, setUrl] = useUrlState<"file" | "step">();
  const bundle = useMemo(() => unpack(editing.source), [editing.source]);
  const { diagnostics = [], reached = [], agent_files = [], graph } = editing.analysis ?? {};
  const isSound = graph && editing.analysis?.source === editing.source;
  const paths = [...bundle.files.keys()].filter((path) => path !== YAML);

  /** A YAML flow keeps only the files that it lists, so its list follows. */
  function change(changed: Bundle) {
    editing.write(pack(changed));
    if (changed.entry !== YAML) return;
    const listed = itemsOf(
      mapOf(mapOf(foreseen({ spec: editing.analysis?.spec }, null, editing.waiting)).spec).files,
    ).map(textFor);
    const list = listAfter(listed, [...bundle.files.keys()], [...changed.files.keys()]);
    if (list.join("\n") === listed.join("\n")) return;
    void editing.queue.apply([{ op: "set", path: ["spec", "files"], value: list.length > 0 ? list : null }]);
  }

  function add(path: string, file: BundleFile) {
    change(withFile(bundle, path, file));
    setUrl({ file: path, step: null });
  }

  return {
    editing,
    bundle,
    paths,
    path: url.file && bundle.files.has(url.file) ? url.file : bundle.entry || (paths[0] ?? YAML),
    change,
    add,
    step: url.step,
    go: setUrl,
    problemsIn: (path: string) => diagnostics.filter(({ file }) => file === path),
    /** A broken flow may reach more once it is mended. */
    isUnused: (path: string) => Boolean(isSound) && ![...reached, ...agent_files].includes(path),
  };
}
