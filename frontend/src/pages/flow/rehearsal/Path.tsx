import type { Rehearsal } from "@/api/rehearsals";
import { Message } from "@/components/content/Message";
import { BoxedList } from "@/components/list/BoxedList";
import { hasEnded } from "@/components/state/looks";
import { StateIcon } from "@/components/state/StateIcon";
import { formatDuration } from "@/lib/time";
import classes from "./rehearsal.module.css";

export function elapsed(seconds: number): string {
  return seconds === 0 ? "0s" : formatDuration(seconds * 1000);
}

/** Each attempt as it ended, and each step that ended without one, in order. */
export function Path({
  rehearsal: { path, steps },
  onSelect,
}: {
  rehearsal: Rehearsal;
  onSelect: (id: string) => void;
}) {
  const shown = path.filter(
    ({ step, attempt, state }) => hasEnded(state) || !attempt || steps[step]?.attempts[attempt - 1]?.ended === null,
  );
  return (
    <BoxedList ordered className={classes.path}>
      {shown.map(({ at, step, attempt, state, reason }, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a step can end several times at one moment
        <li key={place}>
          <button type="button" onClick={() => onSelect(step)}>
            <StateIcon state={state} />
            <strong>
              {step}
              {attempt && (steps[step]?.attempts.length ?? 0) > 1 && <small> #{attempt}</small>}
            </strong>
            <span>
              <Message>{reason}</Message>
              {state === "Succeeded" && !reason && <Unset names={steps[step]?.unset ?? []} />}
            </span>
            <small>at {elapsed(at)}</small>
          </button>
        </li>
      ))}
    </BoxedList>
  );
}

function Unset({ names }: { names: string[] }) {
  return names.length > 0 && <em>Not set: {names.join(", ")}</em>;
}
