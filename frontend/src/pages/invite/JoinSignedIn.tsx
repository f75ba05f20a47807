import { Anchor, Button } from "@mantine/core";
import { useAcceptInvitation } from "@/api/joining";
import { useSignOut } from "@/api/session";
import type { InvitationPreview } from "@/api/types";
import { FailureNotice, Notice } from "@/components/feedback/Notice";
import { Gate } from "@/pages/sign-in/Gate";
import { DraftsAtStake } from "@/shell/DraftsAtStake";
import { headingOf } from "./heading";

type Props = { token: string; invitation: InvitationPreview; username: string };

export function JoinSignedIn({ token, invitation, username }: Props) {
  const accept = useAcceptInvitation(token);
  const signOut = useSignOut(username, () => window.location.reload());
  const isForAnother = invitation.username !== null && invitation.username !== username;

  const footer = (
    <>
      To use another account,{" "}
      <Anchor component="button" inherit onClick={() => signOut.mutate()}>
        sign out
      </Anchor>
      .
      <DraftsAtStake username={username} />
    </>
  );
  return (
    <Gate {...headingOf(invitation)} footer={footer} onSubmit={() => accept.mutate()}>
      {isForAnother && (
        <Notice tone="attention">
          This invitation is only for {invitation.username}, and you are signed in as {username}.
        </Notice>
      )}
      <FailureNotice error={accept.error ?? signOut.error} />
      <Button type="submit" size="sm" autoFocus disabled={isForAnother} loading={accept.isPending}>
        Join as {username}
      </Button>
    </Gate>
  );
}
