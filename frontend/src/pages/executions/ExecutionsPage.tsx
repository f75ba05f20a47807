import { Button } from "@mantine/core";
import { IconBolt, IconStack2 } from "@tabler/icons-react";
import { Link } from "react-router";
import { ExecutionBrowser } from "@/components/executions/ExecutionBrowser";
import { PageHeader } from "@/components/layout/PageHeader";
import { useWorkspace } from "@/workspace";

export function ExecutionsPage() {
  const { paths } = useWorkspace();
  return (
    <>
      <PageHeader title="Executions">
        <Button
          component={Link}
          to={paths.bulkActions}
          variant="default"
          leftSection={<IconStack2 size={14} aria-hidden />}
        >
          Bulk actions
        </Button>
        <Button component={Link} to={paths.events} variant="default" leftSection={<IconBolt size={14} aria-hidden />}>
          Events
        </Button>
      </PageHeader>
      <ExecutionBrowser />
    </>
  );
}
