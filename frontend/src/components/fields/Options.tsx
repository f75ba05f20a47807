import { useId } from "react";
import classes from "./Options.module.css";

export type Option<Value> = { value: Value; label: string; about?: string };

type Shared<Value> = { label: string; options: readonly Option<Value>[] };

/** Radio buttons. Those with nothing `about` them stand side by side. */
export function OneOf<Value extends string | number>({
  value,
  onChange,
  ...shared
}: Shared<Value> & { value: Value | undefined; onChange: (value: Value) => void }) {
  return <Options {...shared} type="radio" chosen={value === undefined ? [] : [value]} onPick={onChange} />;
}

export function SomeOf<Value extends string>({
  value,
  onChange,
  ...shared
}: Shared<Value> & { value: Value[]; onChange: (value: Value[]) => void }) {
  function toggle(picked: Value) {
    onChange(value.includes(picked) ? value.filter((each) => each !== picked) : [...value, picked]);
  }
  return <Options {...shared} type="checkbox" chosen={value} onPick={toggle} />;
}

type Props<Value> = Shared<Value> & { type: "radio" | "checkbox"; chosen: Value[]; onPick: (value: Value) => void };

function Options<Value extends string | number>({ label, options, type, chosen, onPick }: Props<Value>) {
  const name = useId();
  const sideBySide = type === "radio" && !options.some(({ about }) => about);
  return (
    <fieldset className={classes.options}>
      <legend>{label}</legend>
      <div className={sideBySide ? classes.segments : classes.list}>
        {options.map(({ value, label, about }) => (
          <label key={value}>
            <input type={type} name={name} checked={chosen.includes(value)} onChange={() => onPick(value)} />
            <span>
              {label} {about && <small>{about}</small>}
            </span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}
