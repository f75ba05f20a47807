import { useCallbackRef } from "@mantine/hooks";
import { type DragEvent, useMemo, useState } from "react";
import type { FormKind } from "@/api/editor";
import { ErrorState } from "@/components/feedback/ErrorState";
import { Loading } from "@/components/feedback/Loading";
import type { GraphEdits, Place } from "@/components/graph/context";
import { type ScreenPoint, stepUnder } from "@/components/graph/elements";
import { FlowGraph } from "@/components/graph/FlowGraph";
import type { FlowEditing } from "../useFlowEditing";
import classes from "./canvas.module.css";
import { FirstStep } from "./FirstStep";
import { KindMenu } from "./KindMenu";
import { DRAGGED_KIND, Palette } from "./Palette";
import { StaleNote } from "./StaleNote";

/** The graph, with the means to add to it. */
export function Canvas({ flow, kinds }: { flow: FlowEditing; kinds: FormKind[] }) {
  const { good, stale, blocked } = flow;
  const { analysisError, analyzeAgain } = flow.editing;
  const [asking, setAsking] = useState<{ place: Place; at: ScreenPoint }>();
  const remove = useCallbackRef(flow.remove);
  const connect = useCallbackRef(flow.connect);
  const disconnect = useCallbackRef(flow.disconnect);
  const edits = useMemo<GraphEdits>(
    () => ({ add: (place, at) => setAsking({ place, at }), remove, connect, disconnect }),
    [remove, connect, disconnect],
  );

  if (!good?.graph)
    return analysisError ? <ErrorState error={analysisError} onRetry={() => analyzeAgain()} /> : <Loading />;
  if (flow.nodes.length === 0 && !blocked) return <FirstStep kinds={kinds} onAdd={(kind) => flow.add(kind, {})} />;

  function allowDrop(event: DragEvent) {
    if (event.dataTransfer.types.includes(DRAGGED_KIND)) event.preventDefault();
  }

  function drop({ dataTransfer, target }: DragEvent) {
    const kind = dataTransfer.getData(DRAGGED_KIND);
    if (kind) void flow.add(kind, { after: stepUnder(target) });
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: dropping is a shortcut for what the buttons do
    <div className={classes.canvas} onDragOver={allowDrop} onDrop={drop}>
      <Palette kinds={kinds} blocked={blocked} onAdd={(kind) => flow.add(kind, {})} />
      <div className={classes.graph}>
        <FlowGraph
          graph={good.graph}
          problems={good.diagnostics}
          dimmed={stale}
          selected={flow.selected?.id}
          onSelect={flow.select}
          onOpen={flow.open}
          edits={blocked ? undefined : edits}
        />
        {stale && <StaleNote />}
      </div>
      {asking && (
        <KindMenu
          kinds={kinds}
          {...asking}
          onChoose={(kind) => flow.add(kind, asking.place)}
          onClose={() => setAsking(undefined)}
        />
      )}
    </div>
  );
}
