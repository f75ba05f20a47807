import { Link } from "react-router";
import type { Execution, GraphNode } from "@/api/types";
import { useWorkspace } from "@/workspace";
import { kindLook } from "./kinds";
import classes from "./StepList.module.css";
import { StateIcon } from "./state/StateIcon";
import { Duration } from "./Time";

/** Some steps of an execution with their live states, each a link to its panel. */
export function StepList({ execution, nodes }: { execution: Execution; nodes: GraphNode[] }) {
  const { paths } = useWorkspace();
  return (
    <ul className={classes.steps}>
      {nodes.map((node) => {
        const { state = "Pending", reason = "", attempts = [] } = execution.steps[node.id] ?? {};
        const last = attempts.at(-1);
        const detail = (state !== "Pending" && state !== "Succeeded" && reason) || node.description || node.summary;
        return (
          <li key={node.id}>
            <Link to={paths.step(execution.metadata.name, node.id)}>
              <StateIcon state={state} />
              <strong>{node.id}</strong>
              <span className={classes.detail} title={detail}>
                {detail}
              </span>
              {state === "Pending" && node.when && <code title={node.when}>if {node.when}</code>}
              <small>{last && state !== "Pending" ? <Duration of={last} /> : kindLook(node.kind).label}</small>
            </Link>
          </li>
        );
      })}
    </ul>
  );
}
