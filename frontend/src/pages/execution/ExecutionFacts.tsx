import {
  IconCalendar,
  IconCoins,
  IconCornerLeftUp,
  IconSitemap,
  IconSparkles,
  IconStopwatch,
} from "@tabler/icons-react";
import { Link } from "react-router";
import type { Execution, Step } from "@/api/types";
import { Message } from "@/components/content/Message";
import { LOOKS } from "@/components/state/looks";
import { Duration, TimeAgo } from "@/components/Time";
import { Starter } from "@/components/triggers/Starter";
import { Cost, hasCost } from "@/components/usage/Cost";
import { whyQueued } from "@/lib/steps";
import { useNow } from "@/lib/useNow";
import { useWorkspace } from "@/workspace";
import classes from "./ExecutionFacts.module.css";

/** Every step is queued for a moment, which is not worth a line. */
const LONG_QUEUED_MS = 2000;

function isLongQueued(step: Step, now: number): boolean {
  return Boolean(whyQueued(step)) && now - Date.parse(step.attempts.at(-1)?.queued_at ?? "") > LONG_QUEUED_MS;
}

/** One line beside the tabs. On a desktop its height is fixed, so that a new reason does not shift the graph. */
export function ExecutionFacts({ execution, openStep }: { execution: Execution; openStep: string | undefined }) {
  const { metadata, spec, status, steps, usage } = execution;
  const { paths } = useWorkspace();
  const queued = useNow((now) => Object.entries(steps).find(([, step]) => isLongQueued(step, now))?.[0] ?? "");
  const [cause, words] =
    queued && !status.reason ? [queued, whyQueued(steps[queued])] : [execution.cause, status.reason];
  const reason = <Message>{words}</Message>;
  return (
    <ul className={classes.facts}>
      {spec.trial ? (
        <li>
          <IconSparkles size={15} aria-hidden />
          Trial of an agent
        </li>
      ) : (
        <li>
          <IconSitemap size={15} title="Flow" />
          <Link to={paths.flow(spec.flow)} title={spec.flow}>
            {spec.flow}
          </Link>{" "}
          v{spec.version}
        </li>
      )}
      {spec.parent && (
        <li>
          <IconCornerLeftUp size={15} aria-hidden />
          Child of <Link to={paths.execution(spec.parent)}>{spec.parent}</Link>
        </li>
      )}
      <li>
        <IconCalendar size={15} title="Started" />
        <TimeAgo at={status.created_at} />
        {!spec.parent && <StartedBy spec={spec} />}
      </li>
      {status.started_at && (
        <li>
          <IconStopwatch size={15} title="Duration" />
          <Duration of={status} />
        </li>
      )}
      {hasCost(usage) && (
        <li>
          <IconCoins size={15} title="Cost" />
          <Cost usage={usage} />
        </li>
      )}
      {words && cause !== openStep && (
        <li className={classes.reason} data-tone={LOOKS[status.state].tone} title={words}>
          {cause ? <Link to={paths.step(metadata.name, cause)}>{reason}</Link> : <span>{reason}</span>}
        </li>
      )}
    </ul>
  );
}

function StartedBy({ spec }: Pick<Execution, "spec">) {
  const triggers = `${useWorkspace().paths.flow(spec.flow)}/triggers`;
  const starter = <Starter of={spec} />;
  return <> by {spec.trigger ? <Link to={triggers}>{starter}</Link> : starter}</>;
}
