import { OneOf } from "@/components/fields/Options";
import { useForm } from "../context";
import { isMap } from "../data";
import { blankOf, type ControlProps, entriesOf } from "../entries";
import { Fields } from "../Fields";
import classes from "./controls.module.css";
import { TemplateControl } from "./TemplateControl";

/** Text, or a record in its place. */
export function EitherControl({ shape: { text, fields, labels }, ...field }: ControlProps<"either">) {
  const form = useForm();
  const isRecord = isMap(form.get(field.path));
  return (
    <>
      <fieldset className={classes.either} disabled={form.readOnly}>
        <OneOf
          label={`Form of ${field.label}`}
          options={labels.map((label, value) => ({ value, label }))}
          value={Number(isRecord)}
          onChange={(wantsRecord) => form.set(field.path, wantsRecord ? blankOf({ type: "record", fields }) : null)}
        />
      </fieldset>
      {isRecord ? (
        <Fields entries={entriesOf(fields, field.path)} showAll />
      ) : (
        <TemplateControl shape={text} {...field} />
      )}
    </>
  );
}
