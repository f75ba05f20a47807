import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { useInvite } from "@/api/invitations";
import type { Role } from "@/api/types";
import { DialogForm } from "@/components/dialog/DialogForm";
import { UsernameField } from "@/components/fields/credentials";
import { OneOf } from "@/components/fields/Options";
import { formatExact } from "@/lib/time";
import { A_ROLE } from "@/workspace";
import { LifetimeField } from "../parts/LifetimeField";
import { ShownOnce } from "../parts/ShownOnce";
import { PERSON_ROLES } from "./roles";

export function InviteForm() {
  const [username, setUsername] = useInputState("");
  const [role, setRole] = useState<Role>("viewer");
  const [days, setDays] = useState<number>();
  return (
    <DialogForm
      action="Create link"
      mutation={useInvite()}
      values={{ username, role, days }}
      outcome={(invitation) => (
        <ShownOnce label="Invitation link" value={invitation.url}>
          {`This link lets ${invitation.username ?? "one person"} join as ${A_ROLE[invitation.role]} until ${formatExact(invitation.expires_at)}.`}
        </ShownOnce>
      )}
    >
      <UsernameField
        label="Username (optional)"
        description="Keeps the link for this name. Needed if flows already list it as an approver."
        placeholder="Anyone with the link"
        autoComplete="off"
        data-autofocus
        required={false}
        value={username}
        onChange={setUsername}
      />
      <OneOf label="Role" options={PERSON_ROLES} value={role} onChange={setRole} />
      <LifetimeField of="invitation" choices={[1, 7, 30]} value={days} onChange={setDays} />
    </DialogForm>
  );
}
