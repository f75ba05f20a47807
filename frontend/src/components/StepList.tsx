import { Link, useLocation } from "react-router";
import type { Execution, GraphNode } from "@/api/types";
import { useWorkspace } from "@/workspace";
import { Revealed } from "./content/Revealed";
import { kindLook } from "./kinds";
import classes from "./StepList.module.css";
import { StateIcon } from "./state/StateIcon";
import { Duration } from "./Time";

/** Some steps of an execution with their live states, each a link to its panel. */
export function StepList({ execution, nodes }: { execution: Execution; nodes: GraphNode[] }) {
  const { paths } = useWorkspace();
  const { pathname } = useLocation();
  const page = paths.execution(execution.metadata.name);
  // In the graph, a step opens in the graph.
  const view = pathname === `${page}/graph` ? pathname : page;
  return (
    <ul className={classes.steps}>
      {nodes.map((node) => {
        const { state = "Pending", reason = "", attempts = [] } = execution.steps[node.id] ?? {};
        const last = attempts.at(-1);
        const detail = (state !== "Pending" && state !== "Succeeded" && reason) || node.description || node.summary;
        return (
          <li key={node.id}>
            <Link to={`${view}?step=${encodeURIComponent(node.id)}`}>
              <StateIcon state={state} />
              <strong>{node.id}</strong>
              <span className={classes.detail} title={detail}>
                <Revealed>{detail}</Revealed>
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
