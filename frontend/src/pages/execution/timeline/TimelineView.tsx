import type { Execution } from "@/api/types";
import { ScrollPane } from "@/components/layout/ScrollPane";
import { ExecutionValues } from "../ExecutionValues";
import { StepPanel } from "../step/StepPanel";
import { useSelectedStep } from "../step/useSelectedStep";
import { Timeline } from "./Timeline";
import classes from "./TimelineView.module.css";

/** The timeline has the whole width until a step's panel opens beside it. */
export function TimelineView({ execution }: { execution: Execution }) {
  const { selection, select } = useSelectedStep(execution);
  return (
    <div className={classes.view}>
      <ScrollPane>
        <Timeline execution={execution} selected={selection?.node.id} onSelect={select} />
        <div className={classes.values}>
          <ExecutionValues execution={execution} />
        </div>
      </ScrollPane>
      {selection && (
        <aside aria-label="Step">
          <StepPanel key={selection.node.id} execution={execution} {...selection} onClose={() => select(null)} />
        </aside>
      )}
    </div>
  );
}
