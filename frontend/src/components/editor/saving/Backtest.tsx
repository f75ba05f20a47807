import { Anchor, Loader } from "@mantine/core";
import { IconAlertTriangle, IconArrowsSplit, IconHelpCircle, IconHistory } from "@tabler/icons-react";
import { Link } from "react-router";
import { type BacktestFinding, useBacktest } from "@/api/rehearsals";
import { Message } from "@/components/content/Message";
import { Notice } from "@/components/feedback/Notice";
import { plural } from "@/lib/plural";
import { useWorkspace } from "@/workspace";
import classes from "./Backtest.module.css";

/** How the flow's last executions would have gone under the draft. It informs, and never holds up saving. */
export function Backtest({ flow, source }: { flow: string; source: string }) {
  const { data, error } = useBacktest(flow, source);
  if (error) {
    return <Notice tone="attention">Past executions could not be replayed. {error.message}</Notice>;
  }
  if (!data) {
    return (
      <p className={classes.waiting} role="status">
        <Loader size={14} color="gray" /> Replaying past executions…
      </p>
    );
  }

  const { total, same, different, unknown, findings } = data;
  const last = total === 1 ? "The last execution" : `The last ${plural(total, "execution")}`;
  if (total === 0) return <Notice icon={IconHistory}>No execution has ended yet, so there is none to replay.</Notice>;
  if (same === total) {
    return <Notice tone="success">{last} would have gone the same way.</Notice>;
  }

  const counts = Object.entries({ different, unknown, "the same": same }).filter(([, count]) => count > 0);
  return (
    <section className={classes.backtest} aria-label="Backtest">
      <header>
        <h3>{last}, replayed under this draft</h3>
        <span>{counts.map(([word, count]) => `${count} ${word}`).join(" · ")}</span>
      </header>
      <ul>
        {findings.map((finding) => (
          <Finding key={finding.text} finding={finding} total={total} />
        ))}
      </ul>
    </section>
  );
}

function Finding({ finding, total }: { finding: BacktestFinding; total: number }) {
  const { paths } = useWorkspace();
  const { text, certain, unasked, count, executions } = finding;
  const Icon = unasked ? IconAlertTriangle : certain ? IconArrowsSplit : IconHelpCircle;
  return (
    <li data-tone={unasked ? "danger" : certain ? "attention" : "neutral"}>
      <details>
        <summary>
          <Icon size={16} aria-hidden />
          <span>
            <b>
              {count} of {total}
            </b>{" "}
            <Message>{`${text}.${certain ? "" : " The rest is unknown."}`}</Message>
          </span>
          <small>Show</small>
        </summary>
        <p>
          {executions.map((name) => (
            <Anchor key={name} component={Link} to={paths.execution(name)} target="_blank" size="xs">
              {name}
            </Anchor>
          ))}
          {count > executions.length && <small>and {count - executions.length} more</small>}
        </p>
      </details>
    </li>
  );
}
