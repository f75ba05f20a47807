import { IconCalendar, IconCornerLeftUp, IconSitemap, IconStopwatch } from "@tabler/icons-react";
import { Link } from "react-router";
import type { Execution } from "@/api/types";
import { LOOKS } from "@/components/state/looks";
import { Duration, TimeAgo } from "@/components/Time";
import { useWorkspace } from "@/workspace";
import classes from "./ExecutionFacts.module.css";

/** One line under the title. On a desktop its height is fixed, so that a new reason does not shift the graph. */
export function ExecutionFacts({ execution: { spec, status } }: { execution: Execution }) {
  const { paths } = useWorkspace();
  return (
    <ul className={classes.facts}>
      <li>
        <IconSitemap size={15} title="Flow" />
        <Link to={paths.flow(spec.flow)}>{spec.flow}</Link> v{spec.version}
      </li>
      {spec.parent && (
        <li>
          <IconCornerLeftUp size={15} aria-hidden />
          Child of <Link to={paths.execution(spec.parent)}>{spec.parent}</Link>
        </li>
      )}
      <li>
        <IconCalendar size={15} title="Started" />
        <TimeAgo at={status.created_at} /> by {spec.started_by}
      </li>
      {status.started_at && (
        <li>
          <IconStopwatch size={15} title="Duration" />
          <Duration of={status} />
        </li>
      )}
      {status.reason && (
        <li className={classes.reason} data-tone={LOOKS[status.state].tone} title={status.reason}>
          <span>{status.reason}</span>
        </li>
      )}
    </ul>
  );
}
