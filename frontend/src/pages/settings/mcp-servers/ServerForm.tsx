import { Button, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { IconLock } from "@tabler/icons-react";
import { useState } from "react";
import { useSetMcpServer } from "@/api/mcpServers";
import type { McpServer } from "@/api/types";
import { Notice } from "@/components/feedback/Notice";
import { NameField } from "@/components/fields/NameField";
import { listOf } from "@/lib/lists";
import { ConnectionForm } from "../parts/ConnectionForm";
import { RowsField } from "../parts/RowsField";
import { TargetFields } from "./TargetFields";
import { hasMoved, type TypedTarget, targetOf, typedTargetOf } from "./target";

const SECRETS = {
  http: { field: "headers", label: "Headers", noun: "header", example: "Authorization" },
  stdio: { field: "env", label: "Variables", noun: "variable", example: "TRACKER_TOKEN" },
};
const SECRET_VALUE = { label: "Value", type: "password", autoComplete: "new-password" };

/** A change to the server that it is `editing`, or a new one beside those whose names are `taken`. */
export function ServerForm({ editing, taken }: { editing?: McpServer; taken?: string[] }) {
  const stored = editing ? [...editing.header_names, ...editing.env_names] : [];
  const toRetype = stored.map((name) => ({ name, value: "" }));
  const [name, setName] = useInputState(editing?.name ?? "");
  const [description, setDescription] = useInputState(editing?.description ?? "");
  const [target, setTarget] = useState(typedTargetOf(editing));
  const [secrets, setSecrets] = useState(toRetype);
  const [isReplacing, setIsReplacing] = useState(false);

  const { field, label, noun, example } = SECRETS[target.transport];
  const keepsSecrets = editing && stored.length > 0 && !isReplacing && !hasMoved(target, editing);
  const sent = keepsSecrets ? undefined : Object.fromEntries(secrets.map(({ name, value }) => [name.trim(), value]));
  const replace = (
    <Button variant="default" onClick={() => setIsReplacing(true)}>
      Replace
    </Button>
  );

  function retarget(next: TypedTarget) {
    // Headers make no sense as variables, nor the reverse.
    if (next.transport !== target.transport)
      setSecrets(next.transport === typedTargetOf(editing).transport ? toRetype : []);
    setTarget(next);
  }

  return (
    <ConnectionForm
      noun="server"
      taken={taken}
      mutation={useSetMcpServer()}
      values={{ name, description, ...targetOf(target, editing), [field]: sent }}
    >
      {!editing && <NameField placeholder="tracker" value={name} onChange={setName} />}
      <TextInput label="Description (optional)" maxLength={1000} value={description} onChange={setDescription} />
      <TargetFields target={target} onChange={retarget} />
      {keepsSecrets ? (
        <Notice icon={IconLock} actions={replace}>
          It keeps {listOf(stored, 4)}.
        </Notice>
      ) : (
        <RowsField
          label={label}
          description="Values are stored encrypted and never shown again. A new address or program needs them anew."
          noun={noun}
          columns={{ name: { label: "Name", placeholder: example }, value: SECRET_VALUE }}
          rows={secrets}
          onChange={setSecrets}
        />
      )}
    </ConnectionForm>
  );
}
