import { IconSitemap } from "@tabler/icons-react";
import { useMemo } from "react";
import type { Analysis } from "@/api/editor";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loading } from "@/components/feedback/Loading";
import { FlowGraph } from "@/components/graph/FlowGraph";
import { StaleNote } from "../canvas/StaleNote";
import { stepAt } from "../steps";

type Props = {
  good: Analysis | undefined;
  stale: boolean;
  selected: string | undefined;
  onSelect: (id: string | null) => void;
};

export function BundleGraph({ good, stale, selected, onSelect }: Props) {
  // The server says where in a file a problem is, which tells its step.
  const problems = useMemo(
    () =>
      good?.diagnostics.map((problem) => {
        const inFile = good.graph?.nodes.filter(({ span }) => span.file === problem.file) ?? [];
        return { ...problem, step: stepAt(inFile, problem)?.id ?? null };
      }),
    [good],
  );

  if (!good) return <Loading />;
  if (!good.graph) {
    return (
      <EmptyState icon={IconSitemap} title="No graph yet">
        It appears once the errors in the files are fixed.
      </EmptyState>
    );
  }
  return (
    <>
      <FlowGraph graph={good.graph} problems={problems} dimmed={stale} selected={selected} onSelect={onSelect} />
      {stale && <StaleNote />}
    </>
  );
}
