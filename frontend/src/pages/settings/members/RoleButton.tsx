import { IconSelector } from "@tabler/icons-react";
import { useState } from "react";
import { useMemberDetail, useSetRole } from "@/api/members";
import type { Member } from "@/api/types";
import { DialogButton } from "@/components/dialog/DialogButton";
import { DialogForm } from "@/components/dialog/DialogForm";
import { Notice } from "@/components/feedback/Notice";
import { OneOf } from "@/components/fields/Options";
import { useWorkspace } from "@/workspace";
import { LeaverTriggers } from "./LeaverTriggers";
import { PERSON_ROLES, ROLE_NAMES, SERVICE_ROLES } from "./roles";

export function RoleButton({ member }: { member: Member }) {
  const blocked = useWorkspace().needsAdmin("change roles");
  return (
    <DialogButton
      label={ROLE_NAMES[member.role]}
      title={`Change the role of ${member.username}`}
      blocked={blocked}
      variant="subtle"
      color="gray"
      c="var(--text-soft)"
      bg={blocked ? "none" : undefined}
      fw={400}
      rightSection={!blocked && <IconSelector size={14} aria-hidden />}
    >
      <RoleForm member={member} />
    </DialogButton>
  );
}

function RoleForm({ member }: { member: Member }) {
  const isMe = useWorkspace().username === member.username;
  const [role, setRole] = useState(member.role);
  const triggers = useMemberDetail(member.username).data?.triggers ?? [];
  const isSame = role === member.role;
  return (
    <DialogForm action="Change role" mutation={useSetRole(member.username)} values={role} disabled={isSame}>
      <OneOf label="Role" options={member.is_service ? SERVICE_ROLES : PERSON_ROLES} value={role} onChange={setRole} />
      {!isSame && !member.is_service && (
        <Notice tone={isMe ? "attention" : "neutral"}>
          Votes on open requests lapse where the new role may not decide.
          {member.role === "admin" && " Invitations and password links made as an admin stop working."}
          {isMe && " Only another admin can give you the role back."}
        </Notice>
      )}
      {!isSame && role === "viewer" && <LeaverTriggers username={member.username} triggers={triggers} />}
    </DialogForm>
  );
}
