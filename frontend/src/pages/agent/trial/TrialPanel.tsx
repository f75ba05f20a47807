import { useExecution } from "@/api/executions";
import type { Editing } from "@/components/editor/state/useEditing";
import { Loaded } from "@/components/feedback/Loaded";
import { useUrlState } from "@/lib/useUrlState";
import classes from "../agent.module.css";
import { PromptForm } from "./PromptForm";
import { TrialRun } from "./TrialRun";

/** A prompt, and the run that it started. The address names that run, so a reload keeps it. */
export function TrialPanel({ editing }: { editing: Editing }) {
  const [{ trial }, setUrl] = useUrlState<"trial">();
  return (
    <aside className={classes.trial} aria-label="Try it">
      <PromptForm editing={editing} onStarted={(name) => setUrl({ trial: name })} />
      {trial && <Trial key={trial} name={trial} />}
    </aside>
  );
}

function Trial({ name }: { name: string }) {
  return <Loaded query={useExecution(name)}>{(execution) => <TrialRun execution={execution} />}</Loaded>;
}
