import { yaml } from "@codemirror/lang-yaml";
import { EditorView } from "@codemirror/view";
import type { Editing } from "../state/useEditing";
import { yamlAssistance } from "./assistance";
import { CodeEditor, type CodeEditorProps } from "./CodeEditor";
import { textEditing } from "./extensions";

export default function YamlEditor(props: Omit<CodeEditorProps, "extensions"> & { editing: Editing }) {
  const extensions = () => [
    yaml(),
    textEditing,
    yamlAssistance(props.editing.server),
    EditorView.contentAttributes.of({ "aria-label": "YAML source" }),
  ];
  return <CodeEditor {...props} extensions={extensions} />;
}
