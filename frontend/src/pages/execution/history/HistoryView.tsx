import { IconBolt } from "@tabler/icons-react";
import { Link } from "react-router";
import { useHistory } from "@/api/executions";
import type { Execution, JournalEntry } from "@/api/types";
import { Message } from "@/components/content/Message";
import { Loaded } from "@/components/feedback/Loaded";
import { ScrollPane } from "@/components/layout/ScrollPane";
import { LoadMore } from "@/components/list/LoadMore";
import { StateIcon } from "@/components/state/StateIcon";
import { TimeAgo } from "@/components/Time";
import { runsOf } from "@/lib/lists";
import { formatDuration } from "@/lib/time";
import { useWorkspace } from "@/workspace";
import classes from "./HistoryView.module.css";
import { withoutRepeats } from "./repeats";
import { describeEntry } from "./wording";

const hasSameCause = (a: JournalEntry, b: JournalEntry) => a.at === b.at && a.actor === b.actor;

/** Every recorded change, newest first. Those that one cause made at one moment stand together. */
export function HistoryView({ execution }: { execution: Execution }) {
  const listing = useHistory(execution.metadata.name);
  return (
    <ScrollPane>
      <Loaded query={listing}>
        {(entries) => (
          <ol className={classes.history} aria-label="History">
            {runsOf(entries, hasSameCause).map((run) => (
              <Moment key={run[0].seq} entries={run} execution={execution} />
            ))}
          </ol>
        )}
      </Loaded>
      <LoadMore listing={listing} />
    </ScrollPane>
  );
}

function Moment({ entries, execution }: { entries: [JournalEntry, ...JournalEntry[]]; execution: Execution }) {
  const [{ at, actor }] = entries;
  return (
    <li>
      <div className={classes.cause}>
        {actor ? <strong>{actor}</strong> : <span>Sayso</span>}
        <TimeAgo at={at} />
        <span title="Since the execution began">
          +{formatDuration(Date.parse(at) - Date.parse(execution.status.created_at))}
        </span>
      </div>
      <div className={classes.changes}>
        {withoutRepeats(entries).map((entry) => (
          <Change key={entry.seq} entry={entry} execution={execution} />
        ))}
      </div>
    </li>
  );
}

function Change({ entry, execution }: { entry: JournalEntry; execution: Execution }) {
  const { paths } = useWorkspace();
  const { state, words } = describeEntry(entry, execution);
  return (
    <div>
      {state ? <StateIcon state={state} decorative /> : <IconBolt size={16} aria-hidden />}
      <p>
        {entry.step && (
          <Link to={paths.step(entry.execution, entry.step, entry.attempt ?? undefined)}>{entry.step}</Link>
        )}
        {words}.{" "}
        <span>
          <Message>{entry.reason}</Message>
        </span>
      </p>
    </div>
  );
}
