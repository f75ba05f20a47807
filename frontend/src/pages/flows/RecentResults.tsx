import { Tooltip } from "@mantine/core";
import { Link } from "react-router";
import type { ListedFlow } from "@/api/types";
import { StateIcon } from "@/components/state/StateIcon";
import { formatExact } from "@/lib/time";
import { useWorkspace } from "@/workspace";
import classes from "./RecentResults.module.css";

/** A flow's last executions, with the newest at the right. */
export function RecentResults({ flow, results }: { flow: string; results: ListedFlow["recent"] }) {
  const { paths } = useWorkspace();
  if (results.length === 0) return null;
  return (
    <nav className={classes.strip} aria-label={`Recent results of ${flow}`}>
      {results.toReversed().map(({ name, state, created_at }, index) => (
        <Tooltip key={name} label={`${state} · started ${formatExact(created_at)}`}>
          {/* One stop a flow is enough for the Tab key; the flow's page lists the rest. */}
          <Link
            to={paths.execution(name)}
            aria-label={`${name}: ${state}`}
            tabIndex={index === results.length - 1 ? 0 : -1}
          >
            <StateIcon state={state} decorative />
          </Link>
        </Tooltip>
      ))}
    </nav>
  );
}
