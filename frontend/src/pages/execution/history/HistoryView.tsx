import { IconBolt } from "@tabler/icons-react";
import { Link } from "react-router";
import { useHistory } from "@/api/executions";
import type { Execution, JournalEntry } from "@/api/types";
import { Revealed } from "@/components/content/Revealed";
import { Loaded } from "@/components/feedback/Loaded";
import { ScrollPane } from "@/components/layout/ScrollPane";
import { LoadMore } from "@/components/list/LoadMore";
import { StateIcon } from "@/components/state/StateIcon";
import { TimeAgo } from "@/components/Time";
import { runsOf } from "@/lib/lists";
import { formatDuration } from "@/lib/time";
import { useWorkspace } from "@/workspace";
import classes from "./HistoryView.module.css";
import { describeEntry } from "./wording";

const hasSameCause = (a: JournalEntry, b: JournalEntry) => a.at === b.at && a.actor === b.actor;

/** Every recorded change, newest first. Those that one cause made at one moment stand together. */
export function HistoryView({ execution: { metadata, status } }: { execution: Execution }) {
  const listing = useHistory(metadata.name);
  return (
    <ScrollPane>
      <Loaded query={listing}>
        {(entries) => (
          <ol className={classes.history} aria-label="History">
            {runsOf(entries, hasSameCause).map((run) => (
              <Moment key={run[0].seq} entries={run} start={status.created_at} />
            ))}
          </ol>
        )}
      </Loaded>
      <LoadMore listing={listing} />
    </ScrollPane>
  );
}

function Moment({ entries, start }: { entries: [JournalEntry, ...JournalEntry[]]; start: string }) {
  const [{ at, actor }] = entries;
  return (
    <li>
      <div className={classes.cause}>
        {actor ? <strong>{actor}</strong> : <span>Sayso</span>}
        <TimeAgo at={at} />
        <span title="Since the execution began">+{formatDuration(Date.parse(at) - Date.parse(start))}</span>
      </div>
      <div className={classes.changes}>
        {entries.map((entry) => (
          <Change key={entry.seq} entry={entry} />
        ))}
      </div>
    </li>
  );
}

function Change({ entry }: { entry: JournalEntry }) {
  const { paths } = useWorkspace();
  const { state, words } = describeEntry(entry);
  return (
    <div>
      {state ? <StateIcon state={state} decorative /> : <IconBolt size={16} aria-hidden />}
      <p>
        {entry.step && (
          <Link to={paths.step(entry.execution, entry.step, entry.attempt ?? undefined)}>{entry.step}</Link>
        )}
        {words}.{" "}
        <span>
          <Revealed>{entry.reason}</Revealed>
        </span>
      </p>
    </div>
  );
}
