import { IconPlayerPause } from "@tabler/icons-react";
import { useState } from "react";
import { usePauseFlow, useResumeFlow } from "@/api/definitions";
import type { HeldChoice } from "@/api/triggers";
import type { Flow } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { DialogButton } from "@/components/dialog/DialogButton";
import { DialogForm } from "@/components/dialog/DialogForm";
import { Notice } from "@/components/feedback/Notice";
import { OneOf } from "@/components/fields/Options";
import { plural } from "@/lib/plural";
import { useWorkspace } from "@/workspace";
import { CHOICES } from "./triggers/ResumeForm";

export function PauseForm({ flow }: { flow: string }) {
  return (
    <DialogForm action="Pause" mutation={usePauseFlow(flow)} values={undefined}>
      <Prose>
        Each new execution is held until you resume the flow, whether a person, a trigger or another flow starts it.
        Those that are under way go on.
      </Prose>
    </DialogForm>
  );
}

export function PausedNotice({ flow }: { flow: Flow }) {
  const blocked = useWorkspace().needsEditor("resume flows");
  if (!flow.paused_by) return null;
  const resume = (
    <DialogButton label="Resume" title={`Resume ${flow.metadata.name}?`} variant="default" blocked={blocked}>
      <ResumeForm flow={flow} />
    </DialogButton>
  );
  return (
    <Notice banner tone="attention" icon={IconPlayerPause} actions={resume}>
      {`Paused by ${flow.paused_by}. It holds ${flow.held > 0 ? plural(flow.held, "execution") : "each new execution"} until it is resumed.`}
    </Notice>
  );
}

function ResumeForm({ flow: { metadata, held } }: { flow: Flow }) {
  const [choice, setChoice] = useState<HeldChoice>("run");
  const count = plural(held, "execution");
  return (
    <DialogForm
      action={held > 0 ? `Resume and ${choice} ${count}` : "Resume"}
      dismissal="Keep paused"
      mutation={useResumeFlow(metadata.name)}
      values={choice}
      danger={choice === "cancel"}
    >
      {held > 0 ? (
        <OneOf label={`It holds ${count}`} options={CHOICES} value={choice} onChange={setChoice} />
      ) : (
        <Prose>It holds nothing. New executions begin at once again.</Prose>
      )}
    </DialogForm>
  );
}
