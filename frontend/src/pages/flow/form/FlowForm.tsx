import { Text, Title } from "@mantine/core";
import type { Language } from "@/api/editor";
import { documentEntries } from "@/components/form/entries";
import { FormBody } from "@/components/form/FormBody";
import { plural } from "@/lib/plural";
import type { FlowEditing } from "../useFlowEditing";
import classes from "./heading.module.css";

export function FlowForm({ flow, language }: { flow: FlowEditing; language: Language }) {
  const { length } = flow.nodes;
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
        entries={documentEntries(language, "Flow")}
        // The canvas asks for a first step more kindly than an error would.
        shownElsewhere={length === 0 ? [["spec", "steps"]] : []}
      />
    </>
  );
}
