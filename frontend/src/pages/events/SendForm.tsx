import { Textarea, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useSendKeyedEvent } from "@/api/keyedEvents";
import { DialogForm } from "@/components/dialog/DialogForm";
import { Notice } from "@/components/feedback/Notice";
import { NameField } from "@/components/fields/NameField";
import { CODE, VERBATIM } from "@/components/fields/verbatim";
import { listOf } from "@/lib/lists";

export function SendForm() {
  const [name, setName] = useInputState("");
  const [key, setKey] = useInputState("");
  const [json, setJson] = useInputState("");
  return (
    <DialogForm
      action="Send"
      mutation={useSendKeyedEvent()}
      values={{ name, key, json }}
      outcome={({ taken_by }) => <Outcome takers={taken_by.map(({ execution }) => execution)} />}
    >
      <NameField
        description="The name that a step waits for."
        pattern="[a-z0-9_\-]+"
        placeholder="paid"
        value={name}
        onChange={setName}
      />
      <TextInput label="Key" {...VERBATIM} required maxLength={256} value={key} onChange={setKey} />
      <Textarea
        label="Data"
        description="A JSON object, or nothing."
        {...CODE}
        autosize
        minRows={3}
        maxRows={12}
        value={json}
        onChange={setJson}
      />
    </DialogForm>
  );
}

function Outcome({ takers }: { takers: string[] }) {
  if (takers.length === 0) return <Notice>No step waits for it yet. It is kept for 7 days.</Notice>;
  return <Notice tone="success">{`Taken by ${listOf(takers, 5)}.`}</Notice>;
}
