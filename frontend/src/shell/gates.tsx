import { Button } from "@mantine/core";
import { IconUsers } from "@tabler/icons-react";
import { Navigate, Outlet, useLocation, useOutletContext, useParams } from "react-router";
import { useSession, useSignOut } from "@/api/session";
import type { Session } from "@/api/types";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { pathsIn } from "@/paths";
import { WorkspaceContext } from "@/workspace";
import { NoSuchPage } from "./Fallbacks";
import { Shell } from "./Shell";

type SignedInSession = Session & { username: string };

/** Lets a signed-in person through, and sends anyone else to sign in and then back here. */
export function SignedIn() {
  const { pathname, search } = useLocation();
  const signIn = pathname === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next: pathname + search })}`;
  return (
    <Loaded query={useSession()}>
      {(session) => (session.username ? <Outlet context={session} /> : <Navigate to={signIn} replace />)}
    </Loaded>
  );
}

export function Home() {
  const { username, workspaces } = useOutletContext<SignedInSession>();
  const signOut = useSignOut();
  if (workspaces[0]) return <Navigate to={pathsIn(workspaces[0].name).inbox} replace />;

  const action = (
    <Button variant="default" onClick={() => signOut.mutate()}>
      Sign out
    </Button>
  );
  return (
    <EmptyState icon={IconUsers} title="You are in no workspace" action={action}>
      Ask an admin to add {username} to one.
    </EmptyState>
  );
}

export function Workspace() {
  const session = useOutletContext<SignedInSession>();
  const { workspace } = useParams();
  const membership = session.workspaces.find(({ name }) => name === workspace);
  if (!membership) return <NoSuchPage reason={`You are not a member of a workspace named ${workspace}.`} />;

  return (
    <WorkspaceContext value={{ workspace: membership.name, role: membership.role, username: session.username }}>
      <Shell key={`${session.username}/${membership.name}`} session={session} />
    </WorkspaceContext>
  );
}
