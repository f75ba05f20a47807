import { type AnyState, LOOKS, labelOf } from "./looks";
import classes from "./state.module.css";

type Props = {
  state: AnyState;
  size?: number;
  /** Whether the state's name stands beside it, so that a screen reader need not say it twice. */
  decorative?: boolean;
};

export function StateIcon({ state, size = 16, decorative = false }: Props) {
  const { icon: Icon, tone } = LOOKS[state];
  const naming = decorative ? { "aria-hidden": true } : { role: "img", "aria-label": labelOf(state) };
  return <Icon size={size} className={classes.icon} data-tone={tone} data-state={state} {...naming} />;
}
