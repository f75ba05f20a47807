import { yaml } from "@codemirror/lang-yaml";
import { EditorView } from "@codemirror/view";
import { unpack, YAML } from "@/api/bundles";
import type { Editing } from "../state/useEditing";
import { useFileEditing } from "../state/useFileEditing";
import { yamlAssistance } from "./assistance";
import { CodeEditor, type CodeEditorProps } from "./CodeEditor";
import { textEditing } from "./extensions";

export default function YamlEditor(props: Omit<CodeEditorProps, "extensions"> & { editing: Editing }) {
  const editing = useFileEditing(props.editing, YAML);
  const { server, newest } = editing;
  const paths = () => [...unpack(newest().source).files.keys()];
  const extensions = () => [
    yaml(),
    textEditing,
    yamlAssistance({ ...server, complete: (text, position) => server.complete(text, position, paths()) }),
    EditorView.contentAttributes.of({ "aria-label": "YAML source" }),
  ];
  return <CodeEditor {...props} editing={editing} extensions={extensions} />;
}
