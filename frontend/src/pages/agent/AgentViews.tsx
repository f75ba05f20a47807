import { lazy, Suspense, useRef } from "react";
import { Problems } from "@/components/editor/Problems";
import type { Editing } from "@/components/editor/state/useEditing";
import type { TextHandle } from "@/components/editor/text/CodeEditor";
import { LazyCodeEditor } from "@/components/editor/text/LazyCodeEditor";
import { Loading } from "@/components/feedback/Loading";
import classes from "./agent.module.css";
import { NoProvider } from "./NoProvider";
import { TrialPanel } from "./trial/TrialPanel";

const AgentForm = lazy(() => import("./AgentForm"));

/** The form or the text, beside a place to try what they say. */
export function AgentViews({ editing, asText }: { editing: Editing; asText: boolean }) {
  const editor = useRef<TextHandle>(null);
  return (
    <>
      {editing.analysis?.spec.model !== undefined && <NoProvider banner />}
      <div className={classes.views}>
        {asText ? (
          <div className={classes.text}>
            <LazyCodeEditor ref={editor} editing={editing} />
            <Problems editing={editing} onReveal={(problem) => editor.current?.reveal(problem)} />
          </div>
        ) : (
          <div className={classes.form}>
            <Suspense fallback={<Loading />}>
              <AgentForm editing={editing} />
            </Suspense>
          </div>
        )}
        <TrialPanel editing={editing} />
      </div>
    </>
  );
}
