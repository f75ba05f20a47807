import { Button, Textarea } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconArrowBackUp, IconCheck, IconX } from "@tabler/icons-react";
import { type MouseEvent, useRef, useState } from "react";
import { useBriefing, type useDecide } from "@/api/approvals";
import { useExecution } from "@/api/executions";
import type { Approval, Decision } from "@/api/types";
import { GuardedButton } from "@/components/GuardedButton";
import { useIsPhone } from "@/lib/useIsPhone";
import classes from "./approval.module.css";
import { FormFields } from "./FormFields";
import type { Answer } from "./useAnswer";
import { useFormValues } from "./useFormValues";

const WORDING = {
  request: { approve: "Approve", deny: "Deny", comment: "Add a comment (optional)" },
  block: {
    approve: "Retry the step",
    deny: "Cancel the execution",
    comment: "Feedback for the next attempt (optional)",
  },
};

type Props = { approval: Approval; answer: Answer; decide: ReturnType<typeof useDecide>; narrow?: boolean };

export function DecisionForm({ approval, answer, decide, narrow }: Props) {
  const { decisions, can_decide, cannot_decide_reason, fields, restart_from } = approval;
  const wording = WORDING[approval.blocked ? "block" : "request"];
  const form = useFormValues(approval, answer);
  const commentField = useRef<HTMLTextAreaElement>(null);
  const comment = answer.typed?.comment ?? "";
  const [commentWanted, setCommentWanted] = useState(false);
  const isBriefed = [useBriefing(approval), useExecution(approval.execution)].every(({ data }) => data);
  // A form that would cover most of the evidence opens on a tap: any on a phone, and a long one in a panel.
  const isPhone = useIsPhone();
  const folds = can_decide && (isPhone ? fields.length > 0 : narrow && fields.length > 2);
  const [unfolded, fold] = useDisclosure();

  function whyNot(decision: Decision): string | null {
    if (!decisions.includes(decision)) return cannot_decide_reason ?? "You cannot decide this request.";
    if (decision !== "approve") return null;
    if (!isBriefed && !approval.tool_call && !approval.details) return "What it would run has not loaded yet.";
    return form.disagrees ? "First take over the values that were approved." : null;
  }

  function vote(decision: Decision, { detail, currentTarget }: MouseEvent<HTMLButtonElement>) {
    // The second half of a double click decides nothing, whatever has come under the pointer since the first.
    if (detail > 1 || decide.isPending) return;
    if (decision === "request_changes" && !comment.trim()) {
      setCommentWanted(true);
      commentField.current?.focus();
    } else if (decision !== "approve") {
      decide.mutate({ decision, comment });
    } else if (currentTarget.form?.reportValidity()) {
      decide.mutate({ decision, comment, fields: form.values });
    }
  }

  const buttonFor = (decision: Decision) => ({
    size: "sm",
    variant: decision === "approve" ? "filled" : "default",
    blocked: whyNot(decision),
    loading: decide.isPending && decide.variables.decision === decision,
    onClick: (event: MouseEvent<HTMLButtonElement>) => vote(decision, event),
  });

  if (folds && !unfolded) {
    return (
      <Button size="sm" h={40} onClick={fold.open}>
        Fill in the form and decide
      </Button>
    );
  }
  return (
    // Only a button decides: Enter in a field does not.
    <form className={classes.form} onSubmit={(event) => event.preventDefault()}>
      {can_decide && fields.length > 0 && <FormFields fields={fields} form={form} />}
      {cannot_decide_reason && <p className={classes.hint}>{cannot_decide_reason}</p>}
      <div className={classes.answer}>
        {decisions.length > 0 && (
          <Textarea
            ref={commentField}
            aria-label="Comment"
            placeholder={restart_from ? "Comment, or what should change" : wording.comment}
            error={commentWanted && !comment.trim() && `Say what should change. ${restart_from} runs again with it.`}
            inputWrapperOrder={["error", "input"]}
            autosize
            maxRows={6}
            value={comment}
            onChange={(event) => answer.change({ comment: event.currentTarget.value })}
          />
        )}
        <div className={classes.buttons}>
          <GuardedButton {...buttonFor("approve")} leftSection={<IconCheck size={16} aria-hidden />}>
            {wording.approve}
          </GuardedButton>
          {restart_from && (
            <GuardedButton {...buttonFor("request_changes")} leftSection={<IconArrowBackUp size={16} aria-hidden />}>
              Request changes
            </GuardedButton>
          )}
          <GuardedButton {...buttonFor("deny")} leftSection={<IconX size={16} aria-hidden />}>
            {wording.deny}
          </GuardedButton>
        </div>
      </div>
      {/* It lies where the button that opened the form was, so a double tap decides nothing. */}
      {folds && (
        <Button variant="subtle" size="sm" onClick={fold.close}>
          Hide the form
        </Button>
      )}
    </form>
  );
}
