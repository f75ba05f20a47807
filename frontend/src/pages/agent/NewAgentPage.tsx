import { PageHeader } from "@/components/layout/PageHeader";
import { useWorkspace } from "@/workspace";
import { AgentEditor } from "./AgentEditor";
import blank from "./blank.yaml?raw";

export function NewAgentPage() {
  return (
    <>
      <PageHeader title="New agent" parent={{ label: "Agents", to: useWorkspace().paths.agents }} />
      <AgentEditor collection="agents" template={{ name: "blank", source: blank }} />
    </>
  );
}
