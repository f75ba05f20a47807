import { Textarea } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { IconArrowBackUp, IconCheck, IconX } from "@tabler/icons-react";
import { type MouseEvent, useRef, useState } from "react";
import type { useDecide } from "@/api/approvals";
import type { Approval, Decision } from "@/api/types";
import { GuardedButton } from "@/components/GuardedButton";
import classes from "./approval.module.css";
import { FormFields } from "./FormFields";
import { useFormValues } from "./useFormValues";

const WORDING = {
  request: { approve: "Approve", deny: "Deny", comment: "Add a comment (optional)" },
  block: {
    approve: "Retry the step",
    deny: "Cancel the execution",
    comment: "Feedback for the next attempt (optional)",
  },
};

export function DecisionForm({ approval, decide }: { approval: Approval; decide: ReturnType<typeof useDecide> }) {
  const { decisions, can_decide, cannot_decide_reason, fields, restart_from } = approval;
  const wording = WORDING[approval.blocked ? "block" : "request"];
  const form = useFormValues(approval);
  const commentField = useRef<HTMLTextAreaElement>(null);
  const [comment, setComment] = useInputState("");
  const [commentWanted, setCommentWanted] = useState(false);

  function whyNot(decision: Decision): string | null {
    if (!decisions.includes(decision)) return cannot_decide_reason ?? "You cannot decide this request.";
    return decision === "approve" && form.disagrees ? "First take over the values that were approved." : null;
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
            onChange={setComment}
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
    </form>
  );
}
