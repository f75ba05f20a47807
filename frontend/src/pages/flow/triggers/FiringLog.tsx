import { Button } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { useFirings } from "@/api/triggers";
import type { Firing, State, Trigger } from "@/api/types";
import { Message } from "@/components/content/Message";
import { Tag } from "@/components/content/Tag";
import { Loaded } from "@/components/feedback/Loaded";
import { StateIcon } from "@/components/state/StateIcon";
import { TimeAgo } from "@/components/Time";
import { useWorkspace } from "@/workspace";
import classes from "./triggers.module.css";

const AT_FIRST = 6;
const OUTCOMES: Record<Firing["outcome"], { label: string; looksLike: State }> = {
  started: { label: "Started", looksLike: "Succeeded" },
  sent: { label: "Sent", looksLike: "Succeeded" },
  held: { label: "Held", looksLike: "Pending" },
  skipped: { label: "Skipped", looksLike: "Skipped" },
  failed: { label: "Not started", looksLike: "Failed" },
  refused: { label: "Refused", looksLike: "Cancelled" },
};
const NOTHING_YET = { schedule: "Its first time has not come yet.", webhook: "Nothing has been delivered yet." };

/** Each time or delivery, and why it did or did not start an execution. */
export function FiringLog({ flow, trigger: { id, kind } }: { flow: string; trigger: Trigger }) {
  const [whole, setWhole] = useState(false);
  return (
    <Loaded query={useFirings(flow, id)}>
      {(entries) => (
        <ul className={classes.log} aria-label="Log">
          {entries.slice(0, whole ? undefined : AT_FIRST).map((entry) => (
            <Entry key={entry.id} entry={entry} />
          ))}
          {entries.length === 0 && <li className={classes.note}>{NOTHING_YET[kind]}</li>}
          {entries.length > AT_FIRST && (
            <li className={classes.note}>
              <Button variant="subtle" size="compact-xs" onClick={() => setWhole(!whole)}>
                {whole ? "Show fewer" : `Show all ${entries.length}`}
              </Button>
            </li>
          )}
        </ul>
      )}
    </Loaded>
  );
}

function Entry({ entry: { at, due_at, outcome, reason, execution, state, event, delivery } }: { entry: Firing }) {
  const { paths } = useWorkspace();
  // What became of an execution says more than that it started.
  const hasBegun = outcome === "started" || (outcome === "held" && state !== "Pending");
  const { label, looksLike } = hasBegun && state ? { label: state, looksLike: state } : OUTCOMES[outcome];
  return (
    <li className={classes.entry}>
      <strong>
        <StateIcon state={looksLike} decorative />
        {label}
      </strong>
      <p>
        {reason && <Message>{`${reason} `}</Message>}
        {execution && <Link to={paths.execution(execution)}>{execution}</Link>}
      </p>
      <small>
        {(event || delivery) && (
          <span title={delivery && `Delivery ${delivery}`}>
            <Tag>{event || delivery.slice(0, 16)}</Tag>
          </span>
        )}
        <TimeAgo at={due_at ?? at} />
      </small>
    </li>
  );
}
