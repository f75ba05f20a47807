import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { useCreateServiceAccount } from "@/api/members";
import type { Role } from "@/api/types";
import { DialogForm } from "@/components/dialog/DialogForm";
import { NameField } from "@/components/fields/NameField";
import { OneOf } from "@/components/fields/Options";
import { SERVICE_ROLES } from "../members/roles";

export function ServiceAccountForm() {
  const [name, setName] = useInputState("");
  const [role, setRole] = useState<Role>("editor");
  return (
    <DialogForm action="Create account" mutation={useCreateServiceAccount()} values={{ name, role }}>
      <NameField placeholder="ci" value={name} onChange={setName} />
      <OneOf label="Role" options={SERVICE_ROLES} value={role} onChange={setRole} />
    </DialogForm>
  );
}
