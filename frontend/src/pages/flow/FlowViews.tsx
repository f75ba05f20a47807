import { lazy, Suspense, useRef } from "react";
import { type FieldDiagnostic, useLanguage } from "@/api/editor";
import { Problems } from "@/components/editor/Problems";
import type { Editing } from "@/components/editor/state/useEditing";
import type { TextHandle } from "@/components/editor/text/CodeEditor";
import { LazyCodeEditor } from "@/components/editor/text/LazyCodeEditor";
import { Loaded } from "@/components/feedback/Loaded";
import { Loading } from "@/components/feedback/Loading";
import { CanvasLayout } from "@/components/layout/CanvasLayout";
import { Canvas } from "./canvas/Canvas";
import { RemovalDialog } from "./canvas/RemovalDialog";
import classes from "./FlowViews.module.css";
import { stepAt } from "./steps";
import { useFlowEditing } from "./useFlowEditing";

const Panel = lazy(() => import("./form/Panel"));

type Props = { editing: Editing; text: boolean; graph: boolean };

/** The graph with its form, the text, or the text beside the graph. */
export function FlowViews({ editing, text, graph }: Props) {
  const language = useLanguage();
  const flow = useFlowEditing(editing);
  const editor = useRef<TextHandle>(null);

  const canvas = <Loaded query={language}>{({ steps }) => <Canvas flow={flow} kinds={steps} />}</Loaded>;
  const panel = language.data && (
    <Suspense fallback={<Loading />}>
      <Panel flow={flow} language={language.data} />
    </Suspense>
  );

  function reveal(problem: FieldDiagnostic) {
    flow.select(problem.step);
    editor.current?.reveal(problem);
  }

  // Under the text or the form, and never under the graph, which would move as the list grows.
  const problems = <Problems editing={editing} onReveal={reveal} />;

  return (
    <>
      {text ? (
        <div className={classes.split}>
          <div className={classes.text}>
            <LazyCodeEditor
              ref={editor}
              editing={editing}
              chosen={flow.stale ? undefined : flow.selected}
              onCursor={(position) => flow.stale || flow.select(stepAt(flow.nodes, position)?.id ?? null)}
            />
            {problems}
          </div>
          {graph && <div className={classes.canvas}>{canvas}</div>}
        </div>
      ) : (
        <CanvasLayout focused={Boolean(flow.selected)} canvas={canvas}>
          {panel}
          {(!flow.selected || flow.stale) && problems}
        </CanvasLayout>
      )}
      <RemovalDialog question={flow.removal} />
    </>
  );
}
