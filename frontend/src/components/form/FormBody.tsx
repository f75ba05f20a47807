import type { Path } from "@/api/editor";
import { useForm } from "./context";
import type { Entry } from "./entries";
import { FieldProblems } from "./FieldProblems";
import { Fields } from "./Fields";
import { Fold } from "./Fold";
import classes from "./form.module.css";

/** The names of the fields that are folded under each title. A field that none names stands first, with the essentials. */
export type Folds = Record<string, string[]>;

type Props = { entries: Entry[]; folds: Folds; shownElsewhere?: Path[] };

/** The fields, under those problems that belong to none of them and are not `shownElsewhere`. */
export function FormBody({ entries, folds, shownElsewhere = [] }: Props) {
  const form = useForm();
  const others = form.problemsAt([], [...shownElsewhere, ...entries.map(({ path }) => path)]);
  const folded = Object.values(folds).flat();
  return (
    <div className={classes.body}>
      <FieldProblems problems={others} />
      <Fields entries={entries.filter(({ field }) => !folded.includes(field.name))} />
      <div className={classes.folds}>
        {Object.entries(folds).map(([title, names]) => {
          const inside = names.flatMap((name) => entries.filter(({ field }) => field.name === name));
          const values = inside.filter(({ path }) => form.get(path) !== undefined);
          const reasons = values.length + inside.flatMap(({ path }) => form.problemsAt(path)).length;
          if (inside.length === 0 || (form.readOnly && reasons === 0)) return null;
          return (
            <Fold key={title} title={title} note={inside.map(({ field }) => field.label).join(", ")} reasons={reasons}>
              <Fields entries={inside} />
            </Fold>
          );
        })}
      </div>
    </div>
  );
}
