import { useParams } from "react-router";
import { useFlow } from "@/api/definitions";
import type { Flow } from "@/api/types";
import { Tag } from "@/components/content/Tag";
import { useHasDraft } from "@/components/editor/drafts";
import { LazySourceEditor } from "@/components/editor/LazySourceEditor";
import { ExecutionBrowser } from "@/components/executions/ExecutionBrowser";
import { Loaded } from "@/components/feedback/Loaded";
import { LinkTabs } from "@/components/layout/LinkTabs";
import { PageHeader } from "@/components/layout/PageHeader";
import { Toolbar } from "@/components/layout/Toolbar";
import { RunButton } from "@/components/run/RunButton";
import { RunDialog } from "@/components/run/RunDialog";
import { NoSuchPage } from "@/shell/Fallbacks";
import { useWorkspace } from "@/workspace";
import { GraphTab } from "./GraphTab";

const TABS = [
  { path: "", label: "Graph", render: (flow: Flow) => <GraphTab flow={flow} /> },
  { path: "yaml", label: "YAML", render: (flow: Flow) => <LazySourceEditor collection="flows" saved={flow} /> },
  { path: "executions", label: "Executions", render: (flow: Flow) => <ExecutionBrowser flow={flow.metadata.name} /> },
];

export function FlowPage() {
  const { name = "", tab = "" } = useParams();
  const { paths } = useWorkspace();
  const query = useFlow(name);
  const hasDraft = useHasDraft("flows", name);
  const current = TABS.find(({ path }) => path === tab);
  if (!current) return <NoSuchPage />;

  const tabs = TABS.map(({ path, label }) => ({
    to: path ? `${paths.flow(name)}/${path}` : paths.flow(name),
    label,
    current: path === tab,
  }));

  return (
    <>
      <PageHeader
        title={name}
        parent={{ label: "Flows", to: paths.flows }}
        badge={query.data && <Tag>{`v${query.data.version}`}</Tag>}
      >
        {query.data && <RunButton flow={name} />}
      </PageHeader>
      <Loaded key={name} query={query}>
        {(flow) => (
          <>
            <Toolbar>
              <LinkTabs label="Views of the flow" tabs={tabs} />
              {hasDraft && <Tag>Unsaved draft</Tag>}
            </Toolbar>
            {current.render(flow)}
          </>
        )}
      </Loaded>
      <RunDialog />
    </>
  );
}
