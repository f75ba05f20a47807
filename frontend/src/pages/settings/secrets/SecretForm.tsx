import { Textarea } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { type Protection, useSetSecret } from "@/api/secrets";
import { DialogForm } from "@/components/dialog/DialogForm";
import { Notice } from "@/components/feedback/Notice";
import { NameField } from "@/components/fields/NameField";
import { CODE } from "@/components/fields/verbatim";
import { useIsTaken } from "../parts/useIsTaken";
import { ProtectionFields } from "./ProtectionFields";

/** A new secret beside those whose names are `taken`, or a new value for the one that it is `replacing`. */
export function SecretForm({ replacing, taken }: { replacing?: string; taken?: string[] }) {
  const [name, setName] = useInputState(replacing ?? "");
  const [value, setValue] = useInputState("");
  const isTaken = useIsTaken(name, taken);
  const [protection, setProtection] = useState<Protection>({ requires_approval_by: null, flows: null });
  // A secret that is there already keeps its protection.
  const isNew = !replacing && !isTaken;
  return (
    <DialogForm
      action={isNew ? "Save" : "Replace"}
      mutation={useSetSecret()}
      values={{ name, value, ...(isNew && protection) }}
    >
      {!replacing && (
        <NameField
          description="Letters, digits and underscores, with no digit first."
          pattern="[A-Za-z_]\w*"
          maxLength={64}
          placeholder="DEPLOY_KEY"
          value={name}
          onChange={setName}
        />
      )}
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
      {isNew && <ProtectionFields value={protection} onChange={setProtection} />}
      {isTaken && <Notice tone="attention">There is already a secret named {name}. Its value will be lost.</Notice>}
    </DialogForm>
  );
}
