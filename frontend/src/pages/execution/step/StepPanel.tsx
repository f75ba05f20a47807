import type { Execution, GraphNode, Step } from "@/api/types";
import { CodeBlock } from "@/components/content/CodeBlock";
import { Prose } from "@/components/content/Prose";
import { PanelBody, StepHeading } from "@/components/layout/CanvasLayout";
import { Section } from "@/components/layout/Section";
import { hasEnded } from "@/components/state/looks";
import { StateBadge } from "@/components/state/StateBadge";
import { eventNameOf } from "@/lib/spec";
import { useUrlState } from "@/lib/useUrlState";
import { AttemptDetails } from "./AttemptDetails";
import { AttemptPicker } from "./AttemptPicker";
import { SendEventForm } from "./SendEventForm";
import { StepReason } from "./StepReason";

type Props = { execution: Execution; node: GraphNode; step: Step; onClose: () => void };

export function StepPanel({ execution, node, step, onClose }: Props) {
  const [url, setUrl] = useUrlState<"attempt">();
  const latest = step.attempts.at(-1);
  const attempt = step.attempts.find(({ n }) => String(n) === url.attempt) ?? latest;
  const { name } = execution.metadata;

  return (
    <>
      <StepHeading node={node} badge={<StateBadge state={step.state} of="Step" />} onClose={onClose} />
      <PanelBody>
        <Prose>{node.description}</Prose>
        <StepReason execution={execution} node={node} step={step} />
        {attempt && step.attempts.length > 1 && (
          // Choosing the latest leaves the address open, so that the panel moves on with new attempts.
          <AttemptPicker
            attempts={step.attempts}
            shown={attempt}
            onPick={(n) => setUrl({ attempt: n === latest?.n ? null : String(n) })}
          />
        )}
        {attempt && <AttemptDetails key={attempt.n} execution={name} node={node} step={step} attempt={attempt} />}
        {!attempt && node.summary && (
          <Section title="In short">
            <CodeBlock>{node.summary}</CodeBlock>
          </Section>
        )}
        {node.kind === "wait_event" && !hasEnded(step.state) && (
          <SendEventForm execution={name} event={eventNameOf(execution.spec.flow_spec, node.id)} />
        )}
      </PanelBody>
    </>
  );
}
