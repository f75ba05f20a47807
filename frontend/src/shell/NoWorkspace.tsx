import { Button, Group, Text } from "@mantine/core";
import { IconUsers } from "@tabler/icons-react";
import { Link } from "react-router";
import { useSignOut } from "@/api/session";
import type { Session } from "@/api/types";
import { EmptyState } from "@/components/feedback/EmptyState";
import { FailureNotice } from "@/components/feedback/Notice";
import { pathsIn } from "@/paths";
import { DraftsAtStake } from "./DraftsAtStake";
import { Alone } from "./Fallbacks";

export type SignedInSession = Session & { username: string };

/** For someone who is in no workspace, or not in the `wanted` one. */
export function NoWorkspace({ session, wanted }: { session: SignedInSession; wanted?: string }) {
  const { username, workspaces, is_owner } = session;
  const signOut = useSignOut(username);
  const waysOn = (
    <>
      <Group gap={8} justify="center" maw="100%">
        {workspaces.map(({ name }) => (
          <Button key={name} component={Link} to={pathsIn(name).inbox} variant="default">
            <Text span inherit truncate lh="normal">
              Open {name}
            </Text>
          </Button>
        ))}
        {is_owner && (
          <Button component={Link} to="/new-workspace" variant="default">
            New workspace
          </Button>
        )}
        <Button variant="default" onClick={() => signOut.mutate()}>
          Sign out
        </Button>
      </Group>
      <DraftsAtStake username={username} />
      <FailureNotice error={signOut.error} />
    </>
  );
  const title = wanted ? "You have no access here" : "You are in no workspace";
  return (
    <Alone>
      <EmptyState icon={IconUsers} title={title} action={waysOn}>
        <title>{`${title} · Sayso`}</title>
        {wanted && `You are not a member of a workspace named ${wanted}. `}
        Ask an admin for an invitation, and open its link while signed in as {username}.
      </EmptyState>
    </Alone>
  );
}
