import { Textarea } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useSetVariable } from "@/api/environments";
import { DialogForm } from "@/components/dialog/DialogForm";
import { Notice } from "@/components/feedback/Notice";
import { ValueNameField } from "@/components/fields/NameField";
import { CODE } from "@/components/fields/verbatim";
import { submitOnEnter } from "@/components/run/InputField";
import { useIsTaken } from "../parts/useIsTaken";

type Props = { changing?: { name: string; value: string }; taken?: string[]; environment?: string };

/** A new variable beside those whose names are `taken`, or a new value for the one that it is `changing`. */
export function VariableForm({ changing, taken, environment }: Props) {
  const [name, setName] = useInputState(changing?.name ?? "");
  const [value, setValue] = useInputState(changing?.value ?? "");
  const isTaken = useIsTaken(name, taken);
  return (
    <DialogForm action={isTaken ? "Replace" : "Save"} mutation={useSetVariable(environment)} values={{ name, value }}>
      {!changing && <ValueNameField placeholder="REGION" value={name} onChange={setName} />}
      <Textarea
        label="Value"
        description="Every member can read it. Executions that have started keep the value that they had."
        {...CODE}
        autosize
        maxRows={8}
        data-autofocus
        value={value}
        onChange={setValue}
        onKeyDown={submitOnEnter}
      />
      {isTaken && (
        <Notice tone="attention">There is already a variable named {name}. Its value will be replaced.</Notice>
      )}
    </DialogForm>
  );
}
