import { useParams } from "react-router";
import { EditorFrame } from "@/components/editor/EditorFrame";
import { EditorTabs, tabPath } from "@/components/editor/EditorTabs";
import { type Subject, useEditing } from "@/components/editor/state/useEditing";
import { Versions } from "@/components/editor/versions/Versions";
import { Toolbar } from "@/components/layout/Toolbar";
import { NoSuchPage } from "@/shell/Fallbacks";
import { useWorkspace } from "@/workspace";
import { AgentViews } from "./AgentViews";

const VIEWS = [
  { path: "", label: "Form" },
  { path: "yaml", label: "YAML" },
];
const VERSIONS = { path: "versions", label: "Versions" };

/** The tabs of an agent. It stays mounted across them, and so does the undo history. */
export function AgentEditor(subject: Subject) {
  const { tab = "" } = useParams();
  const { paths } = useWorkspace();
  const editing = useEditing(subject);
  const { saved } = subject;

  const tabs = (
    <EditorTabs
      home={saved ? paths.agent(saved.metadata.name) : paths.newAgent}
      tabs={saved ? [...VIEWS, VERSIONS] : VIEWS}
      current={tab}
      hasDraft={editing.changed}
    />
  );

  if (VIEWS.some(({ path }) => path === tab)) {
    return (
      <EditorFrame editing={editing} tabs={tabs} pathOf={(name) => tabPath(paths.agent(name), tab)}>
        <AgentViews editing={editing} asText={tab === "yaml"} />
      </EditorFrame>
    );
  }
  if (!saved || tab !== VERSIONS.path) return <NoSuchPage />;
  return (
    <>
      <Toolbar>{tabs}</Toolbar>
      <Versions collection="agents" current={saved} />
    </>
  );
}
