import type { Attempt, AttemptId, ReceiptLink } from "@/api/types";
import { AgentAnswer } from "@/components/content/AgentAnswer";
import { Section } from "@/components/layout/Section";
import { LogViewer } from "@/components/log/LogViewer";
import { mayStillPrint } from "@/components/state/looks";
import { AgentRun } from "@/components/transcript/AgentRun";
import { Command } from "./Command";

type Props = { id: AttemptId; attempt: Attempt; receipt: ReceiptLink | undefined };

/** What a worker ran, for a step or for one of its items, with its log or its agent's records. */
export function ProgramRun({ id, attempt, receipt }: Props) {
  return (
    <>
      {receipt?.has_answer && !receipt.model && (
        <Section title="Answer">
          <AgentAnswer attempt={id} />
        </Section>
      )}
      {attempt.command.length > 0 && attempt.confinement !== "http" && <Command words={attempt.command} />}
      {receipt && <AgentRun execution={id.execution} item={id.item} attempt={attempt} receipt={receipt} />}
      {!receipt && attempt.started_at && <LogViewer attempt={id} live={mayStillPrint(attempt)} />}
    </>
  );
}
