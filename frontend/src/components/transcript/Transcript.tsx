import { Anchor } from "@mantine/core";
import { Link } from "react-router";
import { type RunId, useTranscript } from "@/api/runs";
import { Loaded } from "@/components/feedback/Loaded";
import { StateIcon } from "@/components/state/StateIcon";
import { useWorkspace } from "@/workspace";
import { CallCard } from "./CallCard";
import { CallDecision } from "./CallDecision";
import { isUndecided } from "./standing";
import classes from "./transcript.module.css";
import { type Call, turnsOf } from "./turns";
import { Utterance } from "./Utterance";

type Props = RunId & {
  agent: string;
  /** Whether the run waits for people. */
  paused: boolean;
  /** The request that the page around it is about. With one, no call is decided here, so that only one can be. */
  request?: string;
};

/** A model agent's conversation, live. */
export function Transcript({ agent, paused, request, ...run }: Props) {
  return (
    <Loaded query={useTranscript(run, paused)}>
      {({ items, complete }) => {
        const turns = turnsOf(items);
        const calls = turns.flatMap(({ call }) => call ?? []);
        const next = calls.find(isUndecided);
        return (
          <ol className={classes.transcript} aria-label="Transcript">
            {turns.map((turn) => (
              <li key={turn.id} data-kind={turn.kind}>
                {turn.call ? (
                  <CallTurn call={turn.call} isNext={turn.call === next} request={request} />
                ) : (
                  <Utterance entry={turn} agent={agent} asWritten={Boolean(request)} />
                )}
              </li>
            ))}
            {!complete && calls.every(({ finished_at }) => finished_at) && (
              <li className={classes.speaker}>
                <StateIcon state="Running" size={14} decorative /> Waiting for the model
              </li>
            )}
            {complete && turns.length === 0 && <li className={classes.speaker}>The model was never asked.</li>}
          </ol>
        );
      }}
    </Loaded>
  );
}

function CallTurn({ call, isNext, request }: { call: Call; isNext: boolean; request: string | undefined }) {
  const { paths } = useWorkspace();
  const { approval, state } = call;
  if (!request) {
    return (
      <CallCard call={call} open={approval !== null}>
        {approval && state === "Pending" && <CallDecision request={approval} isNext={isNext} />}
      </CallCard>
    );
  }
  const isAsked = approval === request;
  // Another call's arguments, unfolded above the page's Approve button, would be taken for what that approves.
  return (
    <CallCard call={call} open={isAsked && call.result !== undefined} isAsked={isAsked}>
      {approval && !isAsked && (
        <Anchor component={Link} to={paths.request(approval)} size="sm">
          Open the request for this call
        </Anchor>
      )}
    </CallCard>
  );
}
