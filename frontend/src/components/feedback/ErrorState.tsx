import { Button } from "@mantine/core";
import { IconAlertTriangle, IconMapSearch } from "@tabler/icons-react";
import { hasStatus } from "@/api/client";
import { Message } from "@/components/content/Message";
import { EmptyState } from "./EmptyState";

export function ErrorState({ error, onRetry }: { error: Error; onRetry: () => void }) {
  if (hasStatus(error, 404)) {
    return (
      <EmptyState icon={IconMapSearch} title="Not found">
        <Message>{error.message}</Message>
      </EmptyState>
    );
  }

  const retry = (
    <Button variant="default" onClick={onRetry}>
      Try again
    </Button>
  );
  return (
    <EmptyState icon={IconAlertTriangle} tone="danger" title="This could not be shown" action={retry}>
      <Message>{error.message}</Message>
    </EmptyState>
  );
}
