import { Text, Title } from "@mantine/core";
import type { FormField } from "@/api/editor";
import { plural } from "@/lib/plural";
import { useForm } from "./context";
import { FormBody } from "./FormBody";
import classes from "./form.module.css";

export function FlowForm({ fields }: { fields: FormField[] }) {
  const { length } = useForm().flow.nodes;
  return (
    <>
      <header className={classes.heading}>
        <div>
          <Title order={2} fz="md" lh="26px">
            Flow settings
          </Title>
          <Text size="xs" c="dimmed">
            {length === 0 ? "No steps yet" : `${plural(length, "step")}. Choose one to see its fields.`}
          </Text>
        </div>
      </header>
      <FormBody
        // The fields with one possible value, which say that the file is a flow, are no settings.
        fields={fields.filter(({ shape }) => shape.type === "record")}
        // The canvas asks for a first step more kindly than an error would.
        shownElsewhere={length === 0 ? [["spec", "steps"]] : []}
      />
    </>
  );
}
