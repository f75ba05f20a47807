import { IconCornerDownRight } from "@tabler/icons-react";
import type { ExecutionSummary } from "@/api/types";
import { Message } from "@/components/content/Message";
import { InlineValues } from "@/components/content/Values";
import { RowLink } from "@/components/list/Rows";
import { StateIcon } from "@/components/state/StateIcon";
import { StepProgress } from "@/components/state/StepProgress";
import { Duration, TimeAgo } from "@/components/Time";
import { Starter } from "@/components/triggers/Starter";
import { Cost, hasCost } from "@/components/usage/Cost";
import { tellingApart } from "@/lib/tellingApart";
import { useIsPhone } from "@/lib/useIsPhone";
import { useWorkspace } from "@/workspace";
import classes from "./ExecutionTable.module.css";

export function ExecutionTable({ executions, isSearch }: { executions: ExecutionSummary[]; isSearch: boolean }) {
  const rows = executions.map((each) => ({ ...each, step: "", target: "", labels: {} }));
  const showsCost = executions.some(({ usage }) => hasCost(usage));
  return (
    <table className={classes.table} aria-label="Executions">
      <thead>
        <tr>
          <th className={classes.name}>Execution</th>
          <th className={classes.state}>State</th>
          <th className={classes.steps}>Steps</th>
          <th className={classes.starter}>Started by</th>
          <th className={classes.started}>Started</th>
          <th className={classes.duration}>Duration</th>
          {showsCost && <th className={classes.cost}>Cost</th>}
        </tr>
      </thead>
      <tbody>
        {rows.map((execution) => (
          <ExecutionRow
            key={execution.metadata.name}
            execution={execution}
            showsCost={showsCost}
            apart={tellingApart(execution, rows, isSearch).filter(([, value]) => value)}
          />
        ))}
      </tbody>
    </table>
  );
}

type RowProps = { execution: ExecutionSummary; showsCost: boolean; apart: [string, string][] };

function ExecutionRow({ execution, showsCost, apart }: RowProps) {
  const { metadata, status, parent, usage } = execution;
  return (
    <tr>
      <td>
        <div className={classes.line}>
          <StateIcon state={status.state} />
          <RowLink to={useWorkspace().paths.execution(metadata.name)}>{metadata.name}</RowLink>
          <small>{execution.trial ? "trial" : `v${execution.version}`}</small>
          {parent && <IconCornerDownRight size={14} title={`A child of ${parent}`} />}
        </div>
        {apart.length > 0 && (
          <small className={classes.inputs}>
            <InlineValues values={apart} />
          </small>
        )}
        {/* A phone has no room for the other columns. */}
        {useIsPhone() && (
          <small className={classes.rest}>
            {status.state} · {parent ?? <Starter of={execution} />}
            {status.started_at && (
              <>
                {" "}
                · <Duration of={status} />
              </>
            )}
            {hasCost(usage) && (
              <>
                {" "}
                · <Cost usage={usage} />
              </>
            )}
          </small>
        )}
      </td>
      <td className={classes.state}>
        <Message>{status.reason || status.state}</Message>
      </td>
      <td className={classes.steps}>
        <StepProgress counts={execution.step_counts} />
      </td>
      <td className={classes.starter}>{parent ?? <Starter of={execution} />}</td>
      <td className={classes.started}>
        <TimeAgo at={status.created_at} />
      </td>
      <td className={classes.duration}>
        <Duration of={status} />
      </td>
      {showsCost && <td className={classes.cost}>{hasCost(usage) && <Cost usage={usage} />}</td>}
    </tr>
  );
}
