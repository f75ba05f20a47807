import { TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { useCreateToken } from "@/api/tokens";
import { DialogForm } from "@/components/dialog/DialogForm";
import { LifetimeField } from "../parts/LifetimeField";
import { ShownOnce } from "../parts/ShownOnce";

/** For a service `account`, or else for the signed-in person. */
export function TokenForm({ account }: { account?: string }) {
  const [name, setName] = useInputState("");
  const [days, setDays] = useState(90);
  return (
    <DialogForm
      action="Create token"
      mutation={useCreateToken(account)}
      values={{ name, days }}
      outcome={({ token }) => (
        <ShownOnce label="Token" value={token}>
          Set it as SAYSO_TOKEN, or send it as a bearer token.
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
      <LifetimeField choices={[7, 30, 90, 365, 730]} value={days} onChange={setDays} />
    </DialogForm>
  );
}
