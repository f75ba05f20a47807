import { useState } from "react";
import { isToml } from "@/api/bundles";
import { type Analysis, useAnalysis } from "@/api/editor";
import type { Editing } from "@/components/editor/state/useEditing";

/** Steps that are missing for any other reason than an empty list are taken to be half typed. */
function hasGraph({ source, editable, graph, spec }: Analysis): boolean {
  if (isToml(source)) return graph !== null;
  const emptied = Array.isArray(spec.steps) && spec.steps.length === 0;
  return editable && graph !== null && (graph.nodes.length > 0 || emptied);
}

/** The newest analysis that has a graph. For a draft that is broken from the start, that of the text it began as. */
export function useLastGood({ analysis, original }: Editing): { good: Analysis | undefined; stale: boolean } {
  const [last, setLast] = useState<Analysis>();
  const stale = analysis !== undefined && !hasGraph(analysis);
  if (analysis && !stale && analysis !== last) setLast(analysis);

  const ofOriginal = useAnalysis("flows", original, stale && !last).data;
  return { good: stale ? (last ?? ofOriginal) : (analysis ?? last), stale };
}
