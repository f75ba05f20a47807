import type { FormField, Path } from "@/api/editor";
import { useForm } from "./context";
import { entriesOf } from "./entries";
import { FieldProblems } from "./FieldProblems";
import { Fields } from "./Fields";
import classes from "./form.module.css";

/** The fields, under those problems that belong to none of them and are not `shownElsewhere`. */
export function FormBody({ fields, shownElsewhere = [] }: { fields: FormField[]; shownElsewhere?: Path[] }) {
  const entries = entriesOf(fields);
  const others = useForm().problemsAt([], [...shownElsewhere, ...entries.map(({ path }) => path)]);
  return (
    <div className={classes.body}>
      <FieldProblems problems={others} />
      <Fields entries={entries} />
    </div>
  );
}
