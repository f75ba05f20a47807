import { Button } from "@mantine/core";
import { IconAlertTriangle, IconMapSearch } from "@tabler/icons-react";
import { Link, useRouteError } from "react-router";
import { EmptyState } from "@/components/feedback/EmptyState";

export function Crashed() {
  const error = useRouteError();
  const reload = <Button onClick={() => window.location.reload()}>Reload</Button>;
  return (
    <EmptyState icon={IconAlertTriangle} tone="danger" title="This page stopped working" action={reload}>
      {error instanceof Error ? error.message : "The cause is not known."}
    </EmptyState>
  );
}

export function NoSuchPage({ reason = "There is no page at this address." }: { reason?: string }) {
  const home = (
    <Button component={Link} to="/" variant="default">
      Go to your inbox
    </Button>
  );
  return (
    <EmptyState icon={IconMapSearch} title="Not found" action={home}>
      <title>Not found · Sayso</title>
      {reason}
    </EmptyState>
  );
}
