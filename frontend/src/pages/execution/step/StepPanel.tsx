import type { Execution, GraphNode, Step } from "@/api/types";
import { CodeBlock } from "@/components/content/CodeBlock";
import { Prose } from "@/components/content/Prose";
import { PanelBody, StepHeading } from "@/components/layout/CanvasLayout";
import { Section } from "@/components/layout/Section";
import { StepList } from "@/components/StepList";
import { hasEnded, stepState } from "@/components/state/looks";
import { StateBadge } from "@/components/state/StateBadge";
import { eventNameOf } from "@/lib/spec";
import { outcomeOf } from "../attempts";
import { awaitedBy } from "../explain";
import { AttemptDetails } from "./AttemptDetails";
import { AttemptPicker } from "./AttemptPicker";
import { SendEventForm } from "./SendEventForm";
import { StepReason } from "./StepReason";
import { useShownAttempt } from "./useShownAttempt";

type Props = { execution: Execution; node: GraphNode; step: Step; onClose: () => void };

export function StepPanel({ execution, node, step, onClose }: Props) {
  const { attempt, show } = useShownAttempt(node, step);
  const { name } = execution.metadata;
  const awaited = step.state === "Pending" ? awaitedBy(execution, node) : [];
  const receipt = execution.receipts.find((each) => each.step === node.id && each.attempt === attempt?.n);
  const outcomes = step.attempts.map((each) => ({ n: each.n, state: outcomeOf(each) }));

  return (
    <>
      <StepHeading node={node} badge={<StateBadge state={stepState(step)} of="Step" />} onClose={onClose} />
      <PanelBody>
        <Prose>{node.description}</Prose>
        <StepReason execution={execution} node={node} step={step} />
        {awaited.length > 0 && (
          <Section title="It waits for">
            <StepList execution={execution} nodes={awaited} />
          </Section>
        )}
        {attempt && outcomes.length > 1 && <AttemptPicker attempts={outcomes} shown={attempt.n} onPick={show} />}
        {attempt && (
          <AttemptDetails
            key={attempt.n}
            execution={name}
            node={node}
            step={step}
            attempt={attempt}
            receipt={receipt}
          />
        )}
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
