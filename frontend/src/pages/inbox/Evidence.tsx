import { Link } from "react-router";
import type { Execution, GraphNode } from "@/api/types";
import { AgentAnswer } from "@/components/content/AgentAnswer";
import { Values, ValuesSection } from "@/components/content/Values";
import { Section } from "@/components/layout/Section";
import { StateIcon } from "@/components/state/StateIcon";
import { stepsBefore } from "@/lib/steps";
import { useWorkspace } from "@/workspace";
import classes from "./Evidence.module.css";

/** What there is to judge by: the inputs, and what each step before the approval found. */
export function Evidence({ execution, step }: { execution: Execution; step: string }) {
  const before = stepsBefore(execution.graph.nodes, step);
  return (
    <>
      <ValuesSection title="Inputs" values={execution.spec.inputs} />
      {before.length > 0 && (
        <Section title="What came before">
          <ol className={classes.trail}>
            {before.map((node) => (
              <Finding key={node.id} execution={execution} node={node} />
            ))}
          </ol>
        </Section>
      )}
    </>
  );
}

function Finding({ execution, node }: { execution: Execution; node: GraphNode }) {
  const { paths } = useWorkspace();
  const { name } = execution.metadata;
  const step = execution.steps[node.id];
  if (!step) return null;

  const last = step.attempts.at(-1);
  return (
    <li>
      <StateIcon state={step.state} />
      <div className={classes.finding}>
        <p>
          <Link to={paths.step(name, node.id)}>{node.id}</Link>
          {step.state === "Succeeded" ? node.description : step.reason}
        </p>
        {node.kind === "agent" && last?.state === "Succeeded" && (
          <AgentAnswer attempt={{ execution: name, step: node.id, n: last.n }} />
        )}
        {Object.keys(step.outputs).length > 0 && <Values values={step.outputs} />}
      </div>
    </li>
  );
}
