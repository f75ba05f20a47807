import { useState } from "react";
import { useCreatePasswordLink, useDisableMember, useEnableMember, useRemoveMember } from "@/api/members";
import type { Member } from "@/api/types";
import { ShownOnce } from "../parts/ShownOnce";
import type { Handover } from "./LeaverTriggers";
import { MemberQuestion } from "./MemberQuestion";

type Props = { member: Member };

function useHandover() {
  const [value, onChange] = useState<Handover>("pause");
  return { value, onChange };
}

export function RemoveForm({ member: { username, is_service, disabled } }: Props) {
  const handover = useHandover();
  const remove = useRemoveMember(username, handover.value === "take-over");
  return (
    <MemberQuestion username={username} action="Remove" mutation={remove} handover={handover} danger>
      {is_service
        ? "Its tokens stop working at once, and whatever uses them is refused."
        : disabled
          ? "The account stays disabled. An invitation made out to this username enables it again."
          : "They lose this workspace at once, and their tokens never work here again. Their votes on open requests lapse, and so do the invitations they made. Only a new invitation brings them back."}
    </MemberQuestion>
  );
}

export function LeaveForm({ member: { username } }: Props) {
  return (
    <MemberQuestion username={username} action="Leave" mutation={useRemoveMember(username)} danger>
      Your votes on open requests lapse, and so do the invitations you made. Only a new invitation brings you back.
    </MemberQuestion>
  );
}

export function DisableForm({ member: { username, is_service } }: Props) {
  const handover = useHandover();
  const disable = useDisableMember(username, handover.value === "take-over");
  return (
    <MemberQuestion username={username} action="Disable" mutation={disable} handover={handover} danger affectsAccount>
      {is_service
        ? "Its tokens are revoked for good. It keeps its name and role, and can be enabled again."
        : "They are signed out and cannot sign in. Their tokens, their invitations and their votes on open requests end for good. They keep their role, and can be enabled again."}
    </MemberQuestion>
  );
}

export function EnableForm({ member: { username, is_service } }: Props) {
  return (
    <MemberQuestion username={username} action="Enable" mutation={useEnableMember(username)} affectsAccount>
      {is_service ? "It can be given new tokens." : "They can sign in as before. Their old tokens stay revoked."}
    </MemberQuestion>
  );
}

export function PasswordLinkForm({ member: { username } }: Props) {
  return (
    <MemberQuestion
      username={username}
      action="Create link"
      mutation={useCreatePasswordLink(username)}
      affectsAccount
      outcome={({ url }) => (
        <ShownOnce label="Password link" value={url}>
          {`Send this to ${username} and nobody else. It works once, within a day.`}
        </ShownOnce>
      )}
    >
      You get a link that sets a new password, and whoever holds it can act as this person. Any earlier link stops
      working. Using it ends their other sign-ins and revokes their tokens.
    </MemberQuestion>
  );
}
