import { Link, useLocation } from "react-router";
import type { Execution, GraphNode } from "@/api/types";
import { timedAttempt, whyQueued } from "@/lib/steps";
import { useWorkspace } from "@/workspace";
import { Message } from "./content/Message";
import { Revealed } from "./content/Revealed";
import { kindLook } from "./kinds";
import { BoxedList } from "./list/BoxedList";
import classes from "./StepList.module.css";
import { stepState } from "./state/looks";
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
    <BoxedList className={classes.steps}>
      {nodes.map((node) => {
        const step = execution.steps[node.id];
        const state = step ? stepState(step) : "Pending";
        const reason = state === "Stopping" ? "Its program has not exited yet." : step?.reason || whyQueued(step);
        const timed = timedAttempt(step);
        const why = state !== "Pending" && state !== "Succeeded" && reason;
        const about = node.description || node.summary;
        return (
          <li key={node.id}>
            <Link to={`${view}?step=${encodeURIComponent(node.id)}`}>
              <StateIcon state={state} />
              <strong>{node.id}</strong>
              <span className={classes.detail} title={why || about}>
                {why ? <Message>{why}</Message> : <Revealed>{about}</Revealed>}
              </span>
              {state === "Pending" && node.when && <code title={node.when}>if {node.when}</code>}
              <small>{timed ? <Duration of={timed} /> : kindLook(node.kind).label}</small>
            </Link>
          </li>
        );
      })}
    </BoxedList>
  );
}
