import { Kbd } from "@mantine/core";
import { type ReactNode, useEffect, useRef } from "react";
import { Link } from "react-router";
import type { Approval } from "@/api/types";
import { outcomeOf, standingApprovals } from "@/components/approval/tally";
import { Revealed } from "@/components/content/Revealed";
import { InlineValues } from "@/components/content/Values";
import { requestState } from "@/components/state/looks";
import { StateIcon } from "@/components/state/StateIcon";
import { TimeAgo, TimeLeft } from "@/components/Time";
import { gistOf } from "@/components/transcript/callArguments";
import { Starter } from "@/components/triggers/Starter";
import { tellingApart } from "@/lib/tellingApart";
import { questionAbout } from "./questionAbout";
import classes from "./RequestList.module.css";

// More than its two lines can hold.
const LONGEST_QUESTION = 300;

type Props = {
  requests: Approval[];
  open: string | undefined;
  pathOf: (name: string) => string;
  isSearch: boolean;
  selected: string[];
  onSelect: (names: string[]) => void;
};

/** A form takes values of its own, and a blocked step has other choices than Approve and Deny. */
export function canBeSelected({ can_decide, fields, blocked }: Approval): boolean {
  return can_decide && fields.length === 0 && !blocked;
}

export function RequestList({ requests, open, pathOf, isSearch, selected, onSelect }: Props) {
  const offersSelection = requests.filter(canBeSelected).length > 1 || selected.length > 0;
  const toggle = (name: string) =>
    onSelect(selected.includes(name) ? selected.filter((each) => each !== name) : [...selected, name]);
  return (
    <>
      <ul className={classes.list} aria-label="Requests">
        {requests.map((request) => (
          <Row
            key={request.name}
            request={request}
            apart={tellingApart(request, requests, isSearch)}
            to={pathOf(request.name)}
            current={request.name === open}
          >
            {offersSelection && canBeSelected(request) && (
              <label className={classes.select}>
                <input
                  type="checkbox"
                  aria-label={`Select ${request.name}`}
                  checked={selected.includes(request.name)}
                  onChange={() => toggle(request.name)}
                />
              </label>
            )}
          </Row>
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

type RowProps = { request: Approval; apart: [string, string][]; to: string; current: boolean; children: ReactNode };

function Row({ request, apart, to, current, children }: RowProps) {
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
        {apart.length > 0 && !tool_call && (
          <small>
            <InlineValues values={apart} />
          </small>
        )}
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
      {children}
    </li>
  );
}
