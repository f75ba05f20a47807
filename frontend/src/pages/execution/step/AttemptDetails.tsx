import { Anchor } from "@mantine/core";
import { Link } from "react-router";
import type { Attempt, GraphNode, ReceiptLink, Step } from "@/api/types";
import { CodeBlock } from "@/components/content/CodeBlock";
import { JsonTree } from "@/components/content/JsonTree";
import { Message } from "@/components/content/Message";
import { Prose } from "@/components/content/Prose";
import { ValuesSection } from "@/components/content/Values";
import { Fact, Facts } from "@/components/layout/Facts";
import { Section } from "@/components/layout/Section";
import { Duration, TimeAgo } from "@/components/Time";
import { Cost, hasCost } from "@/components/usage/Cost";
import { UsageFacts } from "@/components/usage/UsageFacts";
import { listOf } from "@/lib/lists";
import { useWorkspace } from "@/workspace";
import { RootCause } from "../failure/RootCause";
import { Items } from "../items/Items";
import { ApprovalCard } from "./ApprovalCard";
import { AttemptArtifacts } from "./AttemptArtifacts";
import { ProgramRun } from "./ProgramRun";

type Props = { execution: string; node: GraphNode; step: Step; attempt: Attempt; receipt: ReceiptLink | undefined };

export function AttemptDetails({ execution, node, step, attempt, receipt }: Props) {
  const id = { execution, step: node.id, n: attempt.n };
  const hasLog = ["run", "http", "agent"].includes(node.kind);
  return (
    <>
      <AttemptFacts node={node} step={step} attempt={attempt} receipt={receipt} />
      {node.kind === "approval" && attempt.name && <ApprovalCard name={attempt.name} />}
      {node.kind === "flow" && attempt.name && <RootCause execution={attempt.name} through={[]} />}
      {attempt.feedback && (
        <Section title="Feedback that it was given">
          <CodeBlock>{attempt.feedback}</CodeBlock>
        </Section>
      )}
      <ValuesSection title="Outputs" values={attempt.outputs} />
      {attempt.n === step.attempts.length && step.masked.length > 0 && (
        <Prose>{`A secret was masked in ${listOf(step.masked, 4)}, so no step, condition or output can use it.`}</Prose>
      )}
      {attempt.items && <Items attempt={id} counts={attempt.items} />}
      {attempt.json_bytes !== null && <JsonTree key={`${node.id} ${attempt.n}`} id={id} bytes={attempt.json_bytes} />}
      {attempt.result?.feedback && (
        <Section title="Feedback that it gave">
          <CodeBlock>{attempt.result.feedback}</CodeBlock>
        </Section>
      )}
      <AttemptArtifacts execution={execution} step={step} attempt={attempt} />
      {hasLog && !node.max_parallel && <ProgramRun id={id} attempt={attempt} receipt={receipt} />}
    </>
  );
}

function AttemptFacts({ node, step, attempt, receipt }: Omit<Props, "execution">) {
  const { paths } = useWorkspace();
  // The panel already gives the step's reason, and a request's card says how it ended.
  const hasOwnReason = !step.reason.includes(attempt.reason) && node.kind !== "approval" && attempt.state !== "Pending";
  return (
    <Facts>
      <Fact label={attempt.started_at ? "Started" : "Queued"}>
        <TimeAgo at={attempt.started_at ?? attempt.queued_at} />
      </Fact>
      {attempt.started_at && (
        <Fact label="Duration">
          <Duration of={attempt} />
        </Fact>
      )}
      {receipt?.model && <Fact label="Model">{receipt.model}</Fact>}
      <UsageFacts usage={attempt.usage} />
      {step.attempts.length > 1 && hasCost(step.usage) && (
        <Fact label="Cost of all attempts">
          <Cost usage={step.usage} />
        </Fact>
      )}
      {attempt.runner && <Fact label="Runner">{attempt.runner}</Fact>}
      {attempt.confinement && node.kind !== "http" && <Fact label="Confinement">{attempt.confinement}</Fact>}
      {node.kind === "flow" && attempt.name && (
        <Fact label="Child execution">
          <Anchor component={Link} to={paths.execution(attempt.name)} inherit>
            {attempt.name}
          </Anchor>
        </Fact>
      )}
      {hasOwnReason && (
        <Fact label={attempt.state}>
          <Message>{attempt.reason}</Message>
        </Fact>
      )}
    </Facts>
  );
}
