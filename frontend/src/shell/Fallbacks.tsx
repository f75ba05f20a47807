import { Button, Flex, VisuallyHidden } from "@mantine/core";
import { IconAlertTriangle, IconMapSearch, IconPlugConnectedX } from "@tabler/icons-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link, useOutletContext, useRouteError } from "react-router";
import { EmptyState } from "@/components/feedback/EmptyState";

const reload = () => window.location.reload();

/** The frame of a message that has no shell around it. */
export function Alone({ children }: { children: ReactNode }) {
  return (
    <Flex component="main" flex={1}>
      <VisuallyHidden component="h1">Sayso</VisuallyHidden>
      {children}
    </Flex>
  );
}

export function Crashed() {
  const error = useRouteError();
  const action = <Button onClick={reload}>Reload</Button>;
  return (
    <EmptyState icon={IconAlertTriangle} tone="danger" title="This page stopped working" action={action}>
      {error instanceof Error ? error.message : "The cause is not known."}
    </EmptyState>
  );
}

/** While the server is away, a page's code cannot be fetched, and a browser tries that again only after a reload. */
export function CrashedInShell() {
  const { connected } = useOutletContext<{ connected: boolean }>();
  const [wasAway, setWasAway] = useState(false);
  if (!connected && !wasAway) setWasAway(true);
  useEffect(() => {
    if (wasAway && connected) reload();
  }, [wasAway, connected]);

  if (!wasAway) return <Crashed />;
  return (
    <EmptyState icon={IconPlugConnectedX} title="Waiting for the server">
      This page opens as soon as it answers.
    </EmptyState>
  );
}

export function NoSuchPage() {
  const home = (
    <Button component={Link} to="/" variant="default">
      Go to your inbox
    </Button>
  );
  return (
    <EmptyState icon={IconMapSearch} title="Not found" action={home}>
      <title>Not found · Sayso</title>
      There is no page at this address.
    </EmptyState>
  );
}
