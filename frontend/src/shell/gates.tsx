import { useState } from "react";
import { Navigate, Outlet, useLocation, useOutletContext, useParams } from "react-router";
import { useSession } from "@/api/session";
import { Loaded } from "@/components/feedback/Loaded";
import { pathsIn } from "@/paths";
import { WorkspaceContext } from "@/workspace";
import { NoWorkspace, type SignedInSession } from "./NoWorkspace";
import { Shell } from "./Shell";

/** Lets a signed-in person through, and sends anyone else to sign in and then back here. */
export function SignedIn() {
  const { pathname, search } = useLocation();
  const query = useSession();
  const [wasSignedIn, setWasSignedIn] = useState(false);
  if (query.data?.username && !wasSignedIn) setWasSignedIn(true);

  const signIn = pathname === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next: pathname + search })}`;
  return (
    <Loaded query={query}>
      {(session) =>
        session.username ? <Outlet context={session} /> : <Navigate to={signIn} state={{ wasSignedIn }} replace />
      }
    </Loaded>
  );
}

export function Home() {
  const session = useOutletContext<SignedInSession>();
  const [first] = session.workspaces;
  return first ? <Navigate to={pathsIn(first.name).inbox} replace /> : <NoWorkspace session={session} />;
}

export function Workspace() {
  const session = useOutletContext<SignedInSession>();
  const { workspace } = useParams();
  const membership = session.workspaces.find(({ name }) => name === workspace);
  if (!membership) return <NoWorkspace session={session} wanted={workspace} />;

  return (
    <WorkspaceContext value={{ workspace: membership.name, role: membership.role, username: session.username }}>
      <Shell key={`${session.username}/${membership.name}`} session={session} />
    </WorkspaceContext>
  );
}
