import { useRef } from "react";
import { OneOf } from "@/components/fields/Options";
import { useForm } from "../context";
import { blankOf, type ControlProps } from "../entries";
import classes from "./controls.module.css";
import { ListControl } from "./ListControl";

const OPTIONS = [
  { value: "on", label: "On" },
  { value: "listed", label: "Only these" },
  { value: "off", label: "Off" },
];

type Props = Omit<ControlProps, "shape"> & { only: ControlProps<"list">["shape"] };

/** On, off, or on for the items of a list. */
export function OnlyControl({ only, ...field }: Props) {
  const form = useForm();
  const value = form.get(field.path) ?? field.fallback;
  const isList = Array.isArray(value);
  // Someone who tries another option, or passes it with an arrow key, finds their list again.
  const lastList = useRef([blankOf(only.item)]);
  function choose(option: string) {
    if (isList) lastList.current = value;
    form.set(field.path, option === "listed" ? lastList.current : option === "on");
  }
  return (
    <>
      <fieldset className={classes.either} disabled={form.readOnly}>
        <OneOf
          label={field.label}
          options={OPTIONS}
          value={isList ? "listed" : value === true ? "on" : "off"}
          onChange={choose}
        />
      </fieldset>
      {isList && <ListControl shape={only} {...field} />}
    </>
  );
}
