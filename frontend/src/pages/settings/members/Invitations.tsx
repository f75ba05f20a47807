import { IconLink } from "@tabler/icons-react";
import { useInvitations, useRevokeInvitation } from "@/api/invitations";
import type { Invitation } from "@/api/types";
import { Confirmation } from "@/components/dialog/Confirmation";
import { DialogButton } from "@/components/dialog/DialogButton";
import { TimeLeft } from "@/components/Time";
import { CardRow } from "../parts/Card";
import { CardList } from "../parts/CardList";
import { Panel } from "../parts/Panel";
import { ROLE_NAMES } from "./roles";

export function Invitations() {
  return (
    <Panel title="Invitations" about="Unused links. Each lets one person in.">
      <CardList listing={useInvitations()} empty="None are open. Invite someone to get a link that you can send.">
        {(all) => all.map((invitation) => <InvitationRow key={invitation.id} invitation={invitation} />)}
      </CardList>
    </Panel>
  );
}

function InvitationRow({ invitation: { id, username, role, invited_by, expires_at } }: { invitation: Invitation }) {
  const about = (
    <>
      {ROLE_NAMES[role]} · Invited by {invited_by} · <TimeLeft until={expires_at} />
    </>
  );
  return (
    <CardRow emblem={IconLink} title={username ?? "Anyone with the link"} about={about}>
      <DialogButton label="Revoke" title="Revoke this invitation?" variant="default">
        <RevokeForm id={id} />
      </DialogButton>
    </CardRow>
  );
}

function RevokeForm({ id }: { id: number }) {
  return (
    <Confirmation action="Revoke" mutation={useRevokeInvitation(id)}>
      Its link stops working at once. Whoever holds it will need a new one.
    </Confirmation>
  );
}
