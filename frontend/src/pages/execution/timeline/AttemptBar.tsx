import { LOOKS, labelOf } from "@/components/state/looks";
import { formatDuration } from "@/lib/time";
import { type Piece, placeOf } from "./axis";
import classes from "./bar.module.css";
import { type Bar, PHASES } from "./bars";
import { between } from "./placing";

type Props = { bar: Bar; axis: Piece[]; end: number; critical: boolean; onClick: () => void };

export function AttemptBar({ bar, axis, end, critical, onClick }: Props) {
  const { attempt, phase, outcome, from, to, goesOn } = bar;
  const { icon: Icon, tone } = LOOKS[outcome];
  const duration = formatDuration(Math.min(to, end) - from);
  const isOpen = !Number.isFinite(to);
  const isBetweenRuns = phase === "queued" || phase === "backoff";
  const hasOutcome = !isOpen && !goesOn && !isBetweenRuns;
  const facts = [`${PHASES[phase]}, ${duration}`, hasOutcome && labelOf(outcome), critical && "On the critical path"];

  return (
    <button
      type="button"
      // The keyboard reaches each attempt through the step's panel.
      tabIndex={-1}
      className={classes.bar}
      style={between(placeOf(axis, from), placeOf(axis, to))}
      title={`Attempt ${attempt}: ${facts.filter(Boolean).join(". ")}`}
      data-phase={phase}
      data-tone={tone}
      data-open={isOpen || undefined}
      data-critical={critical || undefined}
      onClick={onClick}
    >
      {!isBetweenRuns && (
        <span aria-hidden>
          {hasOutcome && <Icon size={12} />}
          <span>{duration}</span>
        </span>
      )}
    </button>
  );
}
