import { Switch, TagsInput, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { useCreateToken, useSetTokenApprovers } from "@/api/tokens";
import type { Token } from "@/api/types";
import { DialogForm } from "@/components/dialog/DialogForm";
import { LifetimeField } from "../parts/LifetimeField";
import { ShownOnce } from "../parts/ShownOnce";

/** For a service `account`, or else for the signed-in person. */
export function TokenForm({ account }: { account?: string }) {
  const [name, setName] = useInputState("");
  const [days, setDays] = useState<number>();
  const [onlyAsks, setOnlyAsks] = useInputState(false);
  const [approvers, setApprovers] = useState<string[]>([]);
  return (
    <DialogForm
      action="Create token"
      mutation={useCreateToken(account)}
      values={{ name, days, scope: onlyAsks ? "ask" : "all", approvers: onlyAsks ? approvers : [] }}
      outcome={({ token }) => (
        <ShownOnce label="Token" value={token}>
          Give it to sayso login, set it as SAYSO_TOKEN, or send it as a bearer token.
        </ShownOnce>
      )}
    >
      <TextInput
        label="Name"
        description="Where it will be used, so that you know which one to revoke."
        maxLength={100}
        autoComplete="off"
        data-autofocus
        required
        withAsterisk={false}
        value={name}
        onChange={setName}
      />
      <Switch
        label="It can only ask for approval"
        description="For an agent or a pipeline. It makes requests, reads their answers, and sees nothing else."
        checked={onlyAsks}
        onChange={setOnlyAsks}
      />
      {onlyAsks && <ApproversField value={approvers} onChange={setApprovers} />}
      <LifetimeField of="token" choices={[7, 30, 90, 365, 730]} value={days} onChange={setDays} />
    </DialogForm>
  );
}

export function TokenApproversForm({ token, account }: { token: Token; account: string }) {
  const [approvers, setApprovers] = useState(token.approvers);
  return (
    <DialogForm action="Save" mutation={useSetTokenApprovers(token.id, account)} values={{ approvers }}>
      <ApproversField value={approvers} onChange={setApprovers} />
    </DialogForm>
  );
}

function ApproversField({ value, onChange }: { value: string[]; onChange: (value: string[]) => void }) {
  return (
    <TagsInput
      label="Whom it asks (optional)"
      description="Such as role:admin, group:sre or user:NAME. It can then name nobody else."
      placeholder={value.length > 0 ? undefined : "Whomever each request names"}
      data={["role:admin", "role:editor"]}
      splitChars={[",", " "]}
      value={value}
      onChange={onChange}
    />
  );
}
