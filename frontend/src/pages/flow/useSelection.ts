import { useCallbackRef } from "@mantine/hooks";
import { useState } from "react";
import type { GraphNode } from "@/api/types";
import { useUrlState } from "@/lib/useUrlState";

/** The chosen step, which the address names. It stays chosen when its id changes, whichever view changes it. */
export function useSelection(nodes: GraphNode[]) {
  const [{ step }, setUrl] = useUrlState<"step">();
  const [seen, setSeen] = useState<{ step: string | undefined; index: number; count: number }>();
  // The step whose form is to get the focus once it shows.
  const [opening, setOpening] = useState<string | null>(null);

  const index = nodes.findIndex(({ id }) => id === step);
  const sameList = seen !== undefined && seen.step === step && seen.count === nodes.length;
  if (index >= 0 && !(sameList && seen.index === index)) setSeen({ step, index, count: nodes.length });

  const select = useCallbackRef((id: string | null) => {
    if (id !== (step ?? null)) setUrl({ step: id });
    setOpening(null);
  });
  const open = useCallbackRef((id: string) => {
    select(id);
    setOpening(id);
  });

  const follow = useCallbackRef((from: string, to: string) => {
    if (step === from) setUrl({ step: to });
  });

  return {
    selected: nodes[index] ?? (sameList ? nodes[seen.index] : undefined),
    select,
    open,
    /** Brings the address up to date after a rename. */
    follow,
    opening,
    opened: () => setOpening(null),
  };
}
