import { Button } from "@mantine/core";
import { IconLinkOff } from "@tabler/icons-react";
import { Link, Navigate, useLocation } from "react-router";
import { hasStatus } from "@/api/client";
import { useInvitationPreview } from "@/api/joining";
import { useSession } from "@/api/session";
import type { Session } from "@/api/types";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { CutShortLink } from "@/pages/sign-in/CutShortLink";
import { pathsIn } from "@/paths";
import { JoinSignedIn } from "./JoinSignedIn";
import { JoinSignedOut } from "./JoinSignedOut";

export function InvitePage() {
  const token = useLocation().hash.slice(1);
  const session = useSession();
  if (!token) return <CutShortLink />;
  return <Loaded query={session}>{(loaded) => <Invitation key={token} token={token} session={loaded} />}</Loaded>;
}

function Invitation({ token, session }: { token: string; session: Session }) {
  const preview = useInvitationPreview(token);
  if (hasStatus(preview.error, 404)) return <Gone signedIn={Boolean(session.username)} />;
  return (
    <Loaded query={preview}>
      {(invitation) => {
        // Every way of joining ends here. So does a member who only tries the link, which stays unused.
        if (session.workspaces.some(({ name }) => name === invitation.workspace)) {
          return <Navigate to={pathsIn(invitation.workspace).inbox} replace />;
        }
        if (session.username) return <JoinSignedIn token={token} invitation={invitation} username={session.username} />;
        return <JoinSignedOut token={token} invitation={invitation} />;
      }}
    </Loaded>
  );
}

function Gone({ signedIn }: { signedIn: boolean }) {
  const onward = (
    <Button component={Link} to="/" variant="default">
      {signedIn ? "Go to your inbox" : "Sign in"}
    </Button>
  );
  return (
    <EmptyState icon={IconLinkOff} title="This invitation no longer works" action={onward}>
      <title>Invitation · Sayso</title>
      It was used, was revoked or has expired. Ask whoever sent it for a new one.
    </EmptyState>
  );
}
