import { useState } from "react";
import { type HeldChoice, useResumeTrigger } from "@/api/triggers";
import type { Trigger } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { DialogForm } from "@/components/dialog/DialogForm";
import { OneOf } from "@/components/fields/Options";
import { formatCount } from "@/lib/plural";

export const CHOICES = [
  {
    value: "run",
    label: "Run them",
    about: "Oldest first, each with the version of the flow that was current when it came.",
  },
  { value: "cancel", label: "Cancel them", about: "Nothing runs. Each stays on record with its inputs." },
] as const;

const CHOICES_FOR_EVENTS = [
  { value: "run", label: "Run them", about: "Their events are sent, oldest first." },
  { value: "cancel", label: "Cancel them", about: "Their events are deleted." },
] as const;

export function deliveries(count: number): string {
  return `${formatCount(count)} ${count === 1 ? "delivery" : "deliveries"}`;
}

/** Asks what becomes of held deliveries, and says when resuming takes a trigger over. */
export function ResumeForm({ flow, trigger }: { flow: string; trigger: Trigger }) {
  const { id, held, orphaned, removed, starter } = trigger;
  const [choice, setChoice] = useState<HeldChoice>("run");
  const settle = `${choice === "run" ? "run" : "cancel"} ${deliveries(held)}`;
  return (
    <DialogForm
      action={removed ? `Yes, ${settle}` : held > 0 ? `Resume and ${settle}` : "Resume"}
      dismissal={removed ? "Keep holding" : "Keep paused"}
      mutation={useResumeTrigger(flow, id)}
      values={choice}
      danger={choice === "cancel"}
    >
      {orphaned && (
        <Prose>
          {`You become its starter in place of ${starter}. Its executions then count as yours, so you cannot approve them where the flow forbids self-approval.`}
        </Prose>
      )}
      {held > 0 && (
        <OneOf
          label={`It holds ${deliveries(held)}`}
          options={trigger.webhook?.event ? CHOICES_FOR_EVENTS : CHOICES}
          value={choice}
          onChange={setChoice}
        />
      )}
    </DialogForm>
  );
}
