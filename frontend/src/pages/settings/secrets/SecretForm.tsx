import { Textarea } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useSetSecret } from "@/api/secrets";
import { DialogForm } from "@/components/dialog/DialogForm";
import { Notice } from "@/components/feedback/Notice";
import { ValueNameField } from "@/components/fields/NameField";
import { CODE } from "@/components/fields/verbatim";
import { useIsTaken } from "../parts/useIsTaken";
import { useNewProtection } from "./ProtectionFields";

type Props = { replacing?: string; taken?: string[]; environment?: string };

/** A new secret beside those whose names are `taken`, or a new value for the one that it is `replacing`. */
export function SecretForm({ replacing, taken, environment }: Props) {
  const [name, setName] = useInputState(replacing ?? "");
  const [value, setValue] = useInputState("");
  const isTaken = useIsTaken(name, taken);
  const protection = useNewProtection();
  // A secret that is there already keeps its protection, and one in an environment has that environment's.
  const isNew = !replacing && !isTaken;
  return (
    <DialogForm
      action={isNew ? "Save" : "Replace"}
      mutation={useSetSecret(environment)}
      values={{ name, value, ...(isNew && protection.chosen) }}
    >
      {!replacing && <ValueNameField placeholder="DEPLOY_KEY" value={name} onChange={setName} />}
      <Textarea
        label="Value"
        description="Kept exactly as it is here, line breaks included."
        {...CODE}
        rows={5}
        resize="vertical"
        data-autofocus
        required
        value={value}
        onChange={setValue}
      />
      {isNew && !environment && protection.fields}
      {isTaken && <Notice tone="attention">There is already a secret named {name}. Its value will be lost.</Notice>}
    </DialogForm>
  );
}
