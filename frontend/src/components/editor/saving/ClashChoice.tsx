import type { Clash, Side } from "./merge";
import classes from "./saving.module.css";

type Props = { path: string; clash: Clash; side: Side | undefined; onChoose: (side: Side) => void };

export function ClashChoice({ path, clash, side, onChoose }: Props) {
  const option = (value: Side, label: string, text?: string) => (
    <label className={classes.option}>
      <input
        type="radio"
        name={`clash-${path}-${clash.line}`}
        checked={side === value}
        onChange={() => onChoose(value)}
      />
      {label}
      {text !== undefined && <pre>{text}</pre>}
    </label>
  );

  return (
    <fieldset className={classes.sides}>
      <legend>
        You both changed line {clash.line}
        {path && ` of ${path}`}
      </legend>
      {option("theirs", "Keep theirs", clash.theirs)}
      {option("mine", "Keep mine", clash.mine)}
      {option("both", "Keep both, theirs first")}
    </fieldset>
  );
}
