import { type AnyState, LOOKS, labelOf } from "./looks";
import { StateIcon } from "./StateIcon";
import classes from "./state.module.css";

export function StateBadge({ state, of }: { state: AnyState; of: string }) {
  return (
    <span className={classes.badge} data-tone={LOOKS[state].tone} role="status" aria-label={`${of} state`}>
      <StateIcon state={state} size={14} decorative />
      {labelOf(state)}
    </span>
  );
}
