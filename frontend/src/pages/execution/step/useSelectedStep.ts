import type { Execution } from "@/api/types";
import { useUrlState } from "@/lib/useUrlState";

/** The step whose panel is open, which the address names. */
export function useSelectedStep({ graph, steps }: Execution) {
  const [url, setUrl] = useUrlState<"step" | "attempt">();
  const node = graph.nodes.find(({ id }) => id === url.step);
  const step = node && steps[node.id];
  return {
    selection: node && step && { node, step },
    select: (id: string | null, attempt?: number) => setUrl({ step: id, attempt: attempt?.toString() }),
  };
}
