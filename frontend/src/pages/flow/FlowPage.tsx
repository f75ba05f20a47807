import { useParams } from "react-router";
import { useFlow } from "@/api/definitions";
import { Tag } from "@/components/content/Tag";
import { Loaded } from "@/components/feedback/Loaded";
import { PageHeader } from "@/components/layout/PageHeader";
import { RunButton } from "@/components/run/RunButton";
import { useWorkspace } from "@/workspace";
import { FlowCost } from "./FlowCost";
import { FlowEditor } from "./FlowEditor";

export function FlowPage() {
  const { name = "" } = useParams();
  const { paths } = useWorkspace();
  const query = useFlow(name);

  return (
    <>
      <PageHeader
        title={name}
        parent={{ label: "Flows", to: paths.flows }}
        badge={query.data && <Tag>{`v${query.data.version}`}</Tag>}
      >
        {query.data && <FlowCost flow={name} />}
        {query.data && <RunButton flow={name} />}
      </PageHeader>
      <Loaded key={name} query={query}>
        {(flow) => <FlowEditor collection="flows" saved={flow} />}
      </Loaded>
    </>
  );
}
