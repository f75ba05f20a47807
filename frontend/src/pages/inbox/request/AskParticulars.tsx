import type { Approval } from "@/api/types";
import { Attachments } from "@/components/approval/briefing/Attachments";
import { Question } from "@/components/approval/Question";
import { FilledForm, Votes } from "@/components/approval/Votes";
import { CodeBlock } from "@/components/content/CodeBlock";
import files from "@/components/content/file.module.css";
import { PatchView } from "@/components/content/PatchView";
import { ValuesSection } from "@/components/content/Values";
import { Section } from "@/components/layout/Section";
import { RequestFacts } from "./RequestFacts";

/** All that there is to read about a request that a program made from outside. */
export default function AskParticulars({ approval, details }: { approval: Approval; details: Record<string, string> }) {
  const { command, diff, ...others } = details;
  return (
    <>
      <Question approval={approval} size="xl" />
      {command !== undefined && (
        <Section title="Command">
          <CodeBlock>{command}</CodeBlock>
        </Section>
      )}
      <RequestFacts approval={approval} />
      <Votes approval={approval} />
      <FilledForm approval={approval} />
      {diff !== undefined && (
        <Section title="Change">
          <div className={files.card}>
            <PatchView>{diff}</PatchView>
          </div>
        </Section>
      )}
      <ValuesSection title="Details" values={others} />
      <Attachments approval={approval} />
      <ValuesSection title="Labels" values={approval.labels} />
    </>
  );
}
