import { IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { useForm } from "./context";
import { blankOf, type Entry, hasPicker, NEW_KEY } from "./entries";
import { Field } from "./Field";
import classes from "./form.module.css";

type Props = { entries: Entry[]; showAll?: boolean };

/** The fields that are set or matter most, then a button for each of the rest. */
export function Fields({ entries, showAll }: Props) {
  const form = useForm();
  // A field that has been shown stays, also while it is emptied to be typed anew.
  const [kept, setKept] = useState<string[]>([]);
  const [added, setAdded] = useState<string>();
  const keyOf = ({ path }: Entry) => path.join(".");

  const isPermanent = ({ isProminent }: Entry) => showAll || isProminent;
  const isShown = (entry: Entry) =>
    isPermanent(entry) ||
    kept.includes(keyOf(entry)) ||
    form.get(entry.path) !== undefined ||
    form.problemsAt(entry.path).length > 0;
  const keep = (entry: Entry) => setKept((keys) => (keys.includes(keyOf(entry)) ? keys : [...keys, keyOf(entry)]));

  function add(entry: Entry) {
    const { shape } = entry.field;
    keep(entry);
    setAdded(keyOf(entry));
    // Whoever asks for a list or a map wants its first row.
    if (shape.type === "list" && !hasPicker(shape.item)) void form.set(entry.path, [blankOf(shape.item)]);
    if (shape.type === "map") void form.set(entry.path, { [NEW_KEY]: blankOf(shape.value) });
    // Whoever asks for a switch wants it the other way.
    if (shape.type === "boolean") void form.set(entry.path, !entry.field.default);
    form.step?.makeRoom(entry.path);
  }

  function remove(entry: Entry) {
    setKept(kept.filter((key) => key !== keyOf(entry)));
    if (form.get(entry.path) !== undefined) void form.set(entry.path, null);
  }

  const rest = entries.filter((entry) => !isShown(entry));
  return (
    <>
      {entries.filter(isShown).map((entry) => (
        <Field
          key={keyOf(entry)}
          entry={entry}
          isNew={added === keyOf(entry)}
          onEnter={() => keep(entry)}
          onRemove={isPermanent(entry) || form.readOnly ? undefined : () => remove(entry)}
        />
      ))}
      {rest.length > 0 && !form.readOnly && (
        <div className={classes.more}>
          {rest.map((entry) => (
            <button
              key={keyOf(entry)}
              type="button"
              className={classes.chip}
              aria-label={`Add ${entry.field.label}`}
              title={entry.field.help}
              onClick={() => add(entry)}
            >
              <IconPlus size={12} aria-hidden />
              {entry.field.label}
            </button>
          ))}
        </div>
      )}
    </>
  );
}
