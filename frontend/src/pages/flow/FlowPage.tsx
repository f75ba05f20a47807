import { useParams } from "react-router";
import { useFlow } from "@/api/definitions";
import { Tag } from "@/components/content/Tag";
import { ArchivedNotice, DefinitionMenu } from "@/components/editor/Standing";
import { Loaded } from "@/components/feedback/Loaded";
import { PageHeader } from "@/components/layout/PageHeader";
import { RunButton } from "@/components/run/RunButton";
import { useWorkspace } from "@/workspace";
import { FlowCost } from "./FlowCost";
import { FlowEditor } from "./FlowEditor";
import { PausedNotice, PauseForm } from "./FlowPause";

export function FlowPage() {
  const { name = "" } = useParams();
  const { paths } = useWorkspace();
  const query = useFlow(name);
  const flow = query.data;
  const pause = { label: "Pause", title: `Pause ${name}?`, dialog: <PauseForm flow={name} /> };

  return (
    <>
      <PageHeader
        title={name}
        parent={{ label: "Flows", to: paths.flows }}
        badge={flow && <Tag>{`v${flow.version}`}</Tag>}
      >
        {flow && <FlowCost flow={name} />}
        {flow && <RunButton flow={name} archived={Boolean(flow.archived_at)} />}
        {flow && <DefinitionMenu key={name} collection="flows" of={flow} more={flow.paused_by ? [] : [pause]} />}
      </PageHeader>
      {flow && <ArchivedNotice collection="flows" of={flow} />}
      {flow && <PausedNotice flow={flow} />}
      <Loaded key={name} query={query}>
        {(saved) => <FlowEditor collection="flows" saved={saved} />}
      </Loaded>
    </>
  );
}
