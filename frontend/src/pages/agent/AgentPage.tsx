import { useParams } from "react-router";
import { useAgent } from "@/api/definitions";
import { Tag } from "@/components/content/Tag";
import { ArchivedNotice, DefinitionMenu } from "@/components/editor/Standing";
import { Loaded } from "@/components/feedback/Loaded";
import { PageHeader } from "@/components/layout/PageHeader";
import { useWorkspace } from "@/workspace";
import { AgentEditor } from "./AgentEditor";

export function AgentPage() {
  const { name = "" } = useParams();
  const query = useAgent(name);
  return (
    <>
      <PageHeader
        title={name}
        parent={{ label: "Agents", to: useWorkspace().paths.agents }}
        badge={query.data && <Tag>{`v${query.data.version}`}</Tag>}
      >
        {query.data && <DefinitionMenu key={name} collection="agents" of={query.data} />}
      </PageHeader>
      {query.data && <ArchivedNotice collection="agents" of={query.data} />}
      <Loaded key={name} query={query}>
        {(agent) => <AgentEditor collection="agents" saved={agent} />}
      </Loaded>
    </>
  );
}
