import { ExecutionBrowser } from "@/components/executions/ExecutionBrowser";
import { PageHeader } from "@/components/layout/PageHeader";

export function ExecutionsPage() {
  return (
    <>
      <PageHeader title="Executions" />
      <ExecutionBrowser />
    </>
  );
}
