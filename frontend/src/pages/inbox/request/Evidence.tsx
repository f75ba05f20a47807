import { Link } from "react-router";
import type { Briefing, Execution, GraphNode, Step } from "@/api/types";
import { AgentAnswer } from "@/components/content/AgentAnswer";
import { Revealed } from "@/components/content/Revealed";
import { Values } from "@/components/content/Values";
import { Section } from "@/components/layout/Section";
import { StateIcon } from "@/components/state/StateIcon";
import { stepsBefore } from "@/lib/steps";
import { useWorkspace } from "@/workspace";
import classes from "./Evidence.module.css";

type Props = { execution: Execution; step: string; evidence: Briefing["evidence"] };

/** What each step before the approval had found when the request was made. */
export function Evidence({ execution, step, evidence }: Props) {
  const before = stepsBefore(execution.graph.nodes, step);
  if (before.length === 0) return null;
  return (
    <Section title="What came before">
      <ol className={classes.trail}>
        {before.map((node) => (
          <Finding
            key={node.id}
            execution={execution}
            node={node}
            found={evidence.find((each) => each.step === node.id)}
          />
        ))}
      </ol>
    </Section>
  );
}

type FindingProps = { execution: Execution; node: GraphNode; found: Briefing["evidence"][number] | undefined };

function Finding({ execution, node, found }: FindingProps) {
  const { paths } = useWorkspace();
  const { name } = execution.metadata;
  const { state, reason } = asItStood(execution.steps[node.id], found?.attempt);

  return (
    <li>
      <StateIcon state={state} />
      <div className={classes.finding}>
        <p>
          <Link to={paths.step(name, node.id, found?.attempt)}>{node.id}</Link>
          <Revealed>{reason || node.description}</Revealed>
        </p>
        {found?.has_answer && <AgentAnswer attempt={{ execution: name, step: node.id, n: found.attempt }} />}
        {found && Object.keys(found.outputs).length > 0 && <Values values={found.outputs} />}
      </div>
    </li>
  );
}

/** A step that made no attempt was skipped. Why is still on record, unless a later round has run it. */
function asItStood(step: Step | undefined, n: number | undefined): Pick<Step, "state" | "reason"> {
  if (n) return step?.attempts.find((attempt) => attempt.n === n) ?? { state: "Pending", reason: "" };
  return { state: "Skipped", reason: step?.state === "Skipped" ? `Skipped. ${step.reason}` : "Skipped." };
}
