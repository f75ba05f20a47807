import { Button } from "@mantine/core";
import type { Input } from "@/api/types";
import { Values } from "@/components/content/Values";
import { Notice } from "@/components/feedback/Notice";
import { InputField } from "@/components/run/InputField";
import classes from "./approval.module.css";
import type { FormValues } from "./useFormValues";

/** A request's form: to fill in, or to agree to once someone has approved. */
export function FormFields({ fields, form }: { fields: Input[]; form: FormValues }) {
  const { values, setValues, precedent, disagrees } = form;
  if (!precedent) {
    return (
      <fieldset className={classes.fields} aria-label="Form">
        {fields.map((field) => (
          <InputField
            key={field.name}
            input={field}
            value={values[field.name] ?? ""}
            onChange={(value) => setValues({ ...values, [field.name]: value })}
          />
        ))}
      </fieldset>
    );
  }

  const adopt = (
    <Button variant="default" onClick={() => setValues(precedent.fields)}>
      Use these values
    </Button>
  );
  return (
    <fieldset className={classes.agreed} aria-label="Form">
      {disagrees ? (
        <Notice tone="attention" actions={adopt}>
          {precedent.by} has just approved with the values below. Everyone must approve the same ones.
        </Notice>
      ) : (
        <p className={classes.hint}>{precedent.by} approved with these values, so you would too.</p>
      )}
      <Values values={precedent.fields} />
    </fieldset>
  );
}
