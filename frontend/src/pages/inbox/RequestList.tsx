import { Kbd } from "@mantine/core";
import { useEffect, useRef } from "react";
import { Link } from "react-router";
import type { Approval } from "@/api/types";
import { outcomeOf, standingApprovals } from "@/components/approval/tally";
import { Revealed } from "@/components/content/Revealed";
import { requestState } from "@/components/state/looks";
import { StateIcon } from "@/components/state/StateIcon";
import { TimeAgo, TimeLeft } from "@/components/Time";
import { gistOf } from "@/components/transcript/callArguments";
import { Starter } from "@/components/triggers/Starter";
import { questionAbout } from "./questionAbout";
import classes from "./RequestList.module.css";

// More than its two lines can hold.
const LONGEST_QUESTION = 300;

type Props = { requests: Approval[]; open: string | undefined; pathOf: (name: string) => string };

export function RequestList({ requests, open, pathOf }: Props) {
  return (
    <>
      <ul className={classes.list} aria-label="Requests">
        {requests.map((request) => (
          <Row key={request.name} request={request} to={pathOf(request.name)} current={request.name === open} />
        ))}
      </ul>
      {requests.length > 1 && (
        <p className={classes.hint}>
          <Kbd size="xs">j</Kbd> next <Kbd size="xs">k</Kbd> previous
        </p>
      )}
    </>
  );
}

function Row({ request, to, current }: { request: Approval; to: string; current: boolean }) {
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (current) item.current?.scrollIntoView({ block: "nearest" });
  }, [current]);

  const { state, target, tool_call, quorum, expires_at, closed_at, can_withdraw } = request;
  const flow = request.flow || "outside";
  return (
    <li ref={item}>
      <Link to={to} className={classes.row} aria-current={current || undefined}>
        <StateIcon state={requestState(state)} />
        <strong>
          <Revealed>{tool_call ? questionAbout(tool_call) : target.slice(0, LONGEST_QUESTION)}</Revealed>
          {tool_call && (
            <code>
              <Revealed>{gistOf(tool_call.arguments)}</Revealed>
            </code>
          )}
        </strong>
        <span>
          {closed_at ? (
            `${outcomeOf(request, 2)} · ${flow}`
          ) : (
            <>
              {quorum > 1 && `${standingApprovals(request).length} of ${quorum} · `}
              {can_withdraw ? (
                `You approved · ${flow}`
              ) : (
                <>
                  {flow} · from <Starter of={request} />
                </>
              )}
            </>
          )}
        </span>
        {closed_at ? <TimeAgo at={closed_at} /> : expires_at && <TimeLeft until={expires_at} />}
      </Link>
    </li>
  );
}
