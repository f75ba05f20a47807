import { useForm } from "../context";
import { itemsOf, mapOf, textFor } from "../data";
import { type ControlProps, entriesOf } from "../entries";
import { Fields } from "../Fields";
import { Fold } from "../Fold";
import classes from "../form.module.css";

/** A record this small shows all its fields. */
const FEW_FIELDS = 3;

/** A larger record in a list, such as an input, folds to its name, so that the list can be seen whole. */
export function RecordControl({ shape: { fields }, path, label }: ControlProps<"record">) {
  const form = useForm();
  const isSmall = fields.length <= FEW_FIELDS;
  const inside = <Fields entries={entriesOf(fields, path)} showAll={isSmall} />;
  const { name, type, required, default: fallback } = mapOf(form.get(path));
  const isAlone = itemsOf(form.get(path.slice(0, -1))).length === 1;
  const facts = [type, required === true && "required", textFor(fallback) && `${textFor(fallback)} by default`];
  return (
    <fieldset className={classes.record} aria-label={label}>
      {isSmall || typeof path.at(-1) !== "number" ? (
        inside
      ) : (
        <Fold
          title={textFor(name) || label}
          note={facts.filter(Boolean).join(", ")}
          reasons={Number(isAlone || !name) + form.problemsAt(path).length}
        >
          {inside}
        </Fold>
      )}
    </fieldset>
  );
}
