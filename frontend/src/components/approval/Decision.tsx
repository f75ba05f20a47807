import { Button, Group, Stack, Text } from "@mantine/core";
import { type ReactNode, useEffect, useRef } from "react";
import { useBriefing, useDecide, useWithdrawVote } from "@/api/approvals";
import type { Approval } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { Values } from "@/components/content/Values";
import { FailureNotice, Notice } from "@/components/feedback/Notice";
import { useWorkspace } from "@/workspace";
import classes from "./approval.module.css";
import { DecisionForm } from "./DecisionForm";
import { NextRequest } from "./NextRequest";
import { Outcome } from "./Outcome";
import { standingApprovals } from "./tally";
import { type Answer, useAnswer } from "./useAnswer";

type Props = {
  approval: Approval;
  /** A link to the next thing to do, shown once there is nothing more to decide here. */
  onward?: ReactNode;
  /** Whether the buttons share a narrow panel with the evidence. */
  narrow?: boolean;
};

/** The buttons of an open request, or the outcome of a closed one. A refusal stays in view across the change. */
export function Decision({ approval, onward, narrow }: Props) {
  const { username } = useWorkspace();
  const answer = useAnswer(approval);
  const own = approval.votes.find(({ by, lapsed }) => by === username && !lapsed);
  const decide = useDecide(approval, answer.discard);
  const withdraw = useWithdrawVote(approval, () => {
    answer.change({ comment: own?.comment ?? "", fields: approval.fields.length > 0 ? own?.fields : undefined });
  });
  const isOpen = approval.state === "Pending";
  const missing = approval.quorum - standingApprovals(approval).length;
  const showsForm = isOpen && !approval.can_withdraw;

  // The pressed button goes away. Its focus passes to this box, not to a button that a second Enter would press.
  const box = useRef<HTMLDivElement>(null);
  const isAnswered = !(decide.isIdle && withdraw.isIdle) && !decide.isPending && !withdraw.isPending;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the buttons can change after the answer has come
  useEffect(() => {
    if (isAnswered && document.activeElement === document.body) box.current?.focus({ preventScroll: true });
  }, [isAnswered, showsForm]);

  return (
    <Stack ref={box} tabIndex={-1} role="group" aria-label="Decision" gap={10} className={classes.decision}>
      <FailureNotice error={(decide.submittedAt > withdraw.submittedAt ? decide : withdraw).error} />
      {!isOpen && <NextRequest approval={approval} />}
      {approval.decisions.length === 0 && !own && !decide.isPending && <Unsent approval={approval} answer={answer} />}
      {showsForm ? (
        <DecisionForm approval={approval} answer={answer} decide={decide} narrow={narrow} />
      ) : (
        // On a phone the onward link lies above, so that a second tap on it cannot meet the next request's buttons.
        <Group gap={10} justify="space-between" wrap="wrap-reverse">
          {isOpen ? (
            <Text size="sm" fw={550} py={7} role="status">
              {own ? "You" : "Your delegate"} approved. It needs {missing} more.{" "}
              {/* This button appears where Approve was, so the second half of a double click must not reach it. */}
              <Button
                variant="subtle"
                size="compact-sm"
                loading={withdraw.isPending}
                onClick={({ detail }) => detail > 1 || withdraw.mutate()}
              >
                Withdraw
              </Button>
            </Text>
          ) : (
            <Outcome approval={approval} />
          )}
          {onward}
        </Group>
      )}
    </Stack>
  );
}

/** What was typed for a request that can no longer take it, to copy from. A later request would take it over. */
function Unsent({ approval, answer: { typed, discard } }: { approval: Approval; answer: Answer }) {
  const briefing = useBriefing(approval).data;
  if (!typed || !briefing || briefing.next) return null;
  const button = (
    <Button variant="default" onClick={discard}>
      Discard it
    </Button>
  );
  return (
    <Notice actions={button}>
      What you typed was not sent.
      <Prose>{typed.comment}</Prose>
      {typed.fields && <Values values={typed.fields} />}
    </Notice>
  );
}
