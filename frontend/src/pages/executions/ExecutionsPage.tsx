import { Button } from "@mantine/core";
import { IconBolt } from "@tabler/icons-react";
import { Link } from "react-router";
import { ExecutionBrowser } from "@/components/executions/ExecutionBrowser";
import { PageHeader } from "@/components/layout/PageHeader";
import { useWorkspace } from "@/workspace";

export function ExecutionsPage() {
  return (
    <>
      <PageHeader title="Executions">
        <Button
          component={Link}
          to={useWorkspace().paths.events}
          variant="default"
          leftSection={<IconBolt size={14} aria-hidden />}
        >
          Events
        </Button>
      </PageHeader>
      <ExecutionBrowser />
    </>
  );
}
