import { useRef } from "react";
import { useParams } from "react-router";
import { EditorFrame } from "@/components/editor/EditorFrame";
import { EditorTabs } from "@/components/editor/EditorTabs";
import { Problems } from "@/components/editor/Problems";
import { type Subject, useEditing } from "@/components/editor/state/useEditing";
import type { TextHandle } from "@/components/editor/text/CodeEditor";
import { LazyCodeEditor } from "@/components/editor/text/LazyCodeEditor";
import { Versions } from "@/components/editor/versions/Versions";
import { Toolbar } from "@/components/layout/Toolbar";
import { NoSuchPage } from "@/shell/Fallbacks";
import { useWorkspace } from "@/workspace";

const YAML = { path: "", label: "YAML" };
const VERSIONS = { path: "versions", label: "Versions" };

export function AgentEditor(subject: Subject) {
  const { tab = "" } = useParams();
  const { paths } = useWorkspace();
  const editing = useEditing(subject);
  const editor = useRef<TextHandle>(null);
  const { saved } = subject;

  const tabs = (
    <EditorTabs
      home={saved ? paths.agent(saved.metadata.name) : paths.newAgent}
      tabs={saved ? [YAML, VERSIONS] : [YAML]}
      current={tab}
      hasDraft={editing.changed}
    />
  );

  if (tab === YAML.path) {
    return (
      <EditorFrame editing={editing} tabs={tabs} pathOf={paths.agent}>
        <LazyCodeEditor ref={editor} editing={editing} />
        <Problems editing={editing} onReveal={(problem) => editor.current?.reveal(problem)} />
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
