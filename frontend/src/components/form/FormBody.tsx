import type { Path } from "@/api/editor";
import { useForm } from "./context";
import type { Entry } from "./entries";
import { FieldProblems } from "./FieldProblems";
import { Fields } from "./Fields";
import classes from "./form.module.css";

/** The fields, under those problems that belong to none of them and are not `shownElsewhere`. */
export function FormBody({ entries, shownElsewhere = [] }: { entries: Entry[]; shownElsewhere?: Path[] }) {
  const others = useForm().problemsAt([], [...shownElsewhere, ...entries.map(({ path }) => path)]);
  return (
    <div className={classes.body}>
      <FieldProblems problems={others} />
      <Fields entries={entries} />
    </div>
  );
}
