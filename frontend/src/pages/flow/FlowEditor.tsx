import { lazy, Suspense } from "react";
import { useLocation, useNavigate, useParams } from "react-router";
import { isToml } from "@/api/bundles";
import type { FieldDiagnostic } from "@/api/editor";
import { EditorFrame } from "@/components/editor/EditorFrame";
import { EditorTabs, tabPath } from "@/components/editor/EditorTabs";
import { type Subject, useEditing } from "@/components/editor/state/useEditing";
import { Versions } from "@/components/editor/versions/Versions";
import { ExecutionBrowser } from "@/components/executions/ExecutionBrowser";
import { Loading } from "@/components/feedback/Loading";
import { Toolbar } from "@/components/layout/Toolbar";
import { NoSuchPage } from "@/shell/Fallbacks";
import { useWorkspace } from "@/workspace";
import { FlowViews } from "./FlowViews";
import { RunOrSave } from "./RunOrSave";
import { TriggersView } from "./triggers/TriggersView";

const BundleViews = lazy(() => import("./bundle/BundleViews"));
const RehearsalView = lazy(() => import("./rehearsal/RehearsalView"));

const YAML_VIEWS = [
  { path: "", label: "Graph" },
  { path: "yaml", label: "YAML" },
  { path: "split", label: "Split" },
  { path: "files", label: "Files" },
];
// A TOML flow's graph cannot be edited, so its editor opens with the files beside it.
const TOML_VIEWS = [
  { path: "", label: "Split" },
  { path: "files", label: "Files" },
  { path: "graph", label: "Graph" },
];
const REHEARSE = { path: "rehearse", label: "Rehearse" };
const TRIGGERS = { path: "triggers", label: "Triggers" };
const RECORDS = [
  { path: "versions", label: "Versions" },
  { path: "executions", label: "Executions" },
];

/** The tabs of a flow. It stays mounted across them, and so does the undo history. */
export function FlowEditor(subject: Subject) {
  const { tab = "" } = useParams();
  const { paths } = useWorkspace();
  const editing = useEditing(subject);
  const { saved } = subject;
  const inToml = isToml(editing.source);
  const records = inToml ? RECORDS : [TRIGGERS, ...RECORDS];
  const views = [...(inToml ? TOML_VIEWS : YAML_VIEWS), REHEARSE];

  const home = saved ? paths.flow(saved.metadata.name) : paths.newFlow;
  const navigate = useNavigate();
  const { search } = useLocation();

  function revealInYaml({ step }: FieldDiagnostic) {
    const params = new URLSearchParams(search);
    if (step) params.set("step", step);
    void navigate(`${tabPath(home, "yaml")}?${params}`);
  }

  const tabs = (
    <EditorTabs home={home} tabs={saved ? [...views, ...records] : views} current={tab} hasDraft={editing.changed} />
  );

  const pathOf = (name: string) => tabPath(paths.flow(name), tab);
  const running = saved && <RunOrSave editing={editing} version={saved.version} pathOf={pathOf} />;

  if (views.some(({ path }) => path === tab)) {
    return (
      <EditorFrame editing={editing} tabs={tabs} pathOf={pathOf}>
        {tab === REHEARSE.path ? (
          <Suspense fallback={<Loading />}>
            <RehearsalView editing={editing} />
          </Suspense>
        ) : inToml || tab === "files" ? (
          <Suspense fallback={<Loading />}>
            <BundleViews
              editing={editing}
              text={tab !== "graph"}
              graph={tab !== "files"}
              onRevealInYaml={revealInYaml}
            />
          </Suspense>
        ) : (
          <FlowViews editing={editing} text={tab !== ""} graph={tab !== "yaml"} />
        )}
        {running}
      </EditorFrame>
    );
  }
  if (!saved || !records.some(({ path }) => path === tab)) return <NoSuchPage />;
  return (
    <>
      <Toolbar>{tabs}</Toolbar>
      {tab === "triggers" && <TriggersView flow={saved.metadata.name} />}
      {tab === "versions" && <Versions collection="flows" current={saved} />}
      {tab === "executions" && <ExecutionBrowser flow={saved.metadata.name} />}
      {running}
    </>
  );
}
