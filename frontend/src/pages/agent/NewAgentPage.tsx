import { LazySourceEditor } from "@/components/editor/LazySourceEditor";
import { PageHeader } from "@/components/layout/PageHeader";
import { useWorkspace } from "@/workspace";
import blank from "./blank.yaml?raw";

export function NewAgentPage() {
  return (
    <>
      <PageHeader title="New agent" parent={{ label: "Agents", to: useWorkspace().paths.agents }} />
      <LazySourceEditor collection="agents" template={{ name: "blank", source: blank }} />
    </>
  );
}
