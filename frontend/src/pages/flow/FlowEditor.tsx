import { useParams } from "react-router";
import { EditorFrame } from "@/components/editor/EditorFrame";
import { EditorTabs, tabPath } from "@/components/editor/EditorTabs";
import { type Subject, useEditing } from "@/components/editor/state/useEditing";
import { Versions } from "@/components/editor/versions/Versions";
import { ExecutionBrowser } from "@/components/executions/ExecutionBrowser";
import { Toolbar } from "@/components/layout/Toolbar";
import { NoSuchPage } from "@/shell/Fallbacks";
import { useWorkspace } from "@/workspace";
import { FlowViews } from "./FlowViews";

const VIEWS = [
  { path: "", label: "Graph" },
  { path: "yaml", label: "YAML" },
  { path: "split", label: "Split" },
];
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

  const tabs = (
    <EditorTabs
      home={saved ? paths.flow(saved.metadata.name) : paths.newFlow}
      tabs={saved ? [...VIEWS, ...RECORDS] : VIEWS}
      current={tab}
      hasDraft={editing.changed}
    />
  );

  if (VIEWS.some(({ path }) => path === tab)) {
    return (
      <EditorFrame editing={editing} tabs={tabs} pathOf={(name) => tabPath(paths.flow(name), tab)}>
        <FlowViews editing={editing} text={tab !== ""} graph={tab !== "yaml"} />
      </EditorFrame>
    );
  }
  if (!saved || !RECORDS.some(({ path }) => path === tab)) return <NoSuchPage />;
  return (
    <>
      <Toolbar>{tabs}</Toolbar>
      {tab === "versions" ? (
        <Versions collection="flows" current={saved} />
      ) : (
        <ExecutionBrowser flow={saved.metadata.name} />
      )}
    </>
  );
}
