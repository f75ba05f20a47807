import { useMemo } from "react";
import type { ItemsWanted } from "@/api/items";
import { useUrlState } from "@/lib/useUrlState";

export type Folding = ReturnType<typeof useFolding>;

export const listName = (execution: string, step: string) => `${execution}:${step}`;

/** What is unfolded, which the address names: a child execution, or a step's list with `@` and where its page starts. */
export function useFolding() {
  const [url, setUrl] = useUrlState<"unfold">();
  const entries = url.unfold?.split(",") ?? [];
  const others = (name: string) => entries.filter((entry) => entry.split("@")[0] !== name);
  const isOpen = (name: string) => others(name).length < entries.length;

  return {
    children: entries.filter((entry) => !entry.includes(":")),
    lists: useMemo(() => listsIn(url.unfold), [url.unfold]),
    isOpen,
    toggle: (name: string) => setUrl({ unfold: (isOpen(name) ? others(name) : [...entries, name]).join(",") }),
    showPage({ execution, step, after }: ItemsWanted) {
      const name = listName(execution, step);
      setUrl({ unfold: [...others(name), `${name}@${after}`].join(",") });
    },
  };
}

function listsIn(unfold = ""): ItemsWanted[] {
  return unfold.split(",").flatMap((entry) => {
    const [execution = "", step, after] = entry.split(/[:@]/);
    return step ? [{ execution, step, after: Number(after) || 0 }] : [];
  });
}
