import { useNavigate } from "react-router";
import { rewriteFile, yamlOf } from "@/api/bundles";
import type { Analysis, Edit, FieldDiagnostic } from "@/api/editor";
import { itemsOf } from "@/components/form/data";
import { useWorkspace } from "@/workspace";
import type { Editing } from "./state/useEditing";
import { textAt, withFix } from "./text/sourceText";

type Remedy = { title: string; apply: () => void };

/** Gives the ways to mend a problem with one click. `analysis` must be of the present text. */
export function useRemedies({ write, queue }: Editing) {
  const { paths } = useWorkspace();
  const navigate = useNavigate();

  return (problem: FieldDiagnostic, analysis: Analysis): Remedy[] => {
    const { fix } = problem;
    const mended = () => fix && write(rewriteFile(analysis.source, fix.file, (text) => withFix(text, fix)));
    const edit = analysis.editable ? editFor(problem, analysis) : undefined;
    const agent = problem.code === "missing-agent" && problem.missing_name;
    const addAgent = () => void navigate(`${paths.newAgent}?name=${agent}`);
    return [
      ...(fix ? [{ title: fix.title, apply: mended }] : []),
      ...(edit ? [{ title: edit.title, apply: () => void queue.apply([edit.edit]) }] : []),
      ...(agent ? [{ title: `Add the agent \`${agent}\``, apply: addAgent }] : []),
    ];
  };
}

/** The edit for a problem that is fixed somewhere other than where it is marked. */
function editFor(problem: FieldDiagnostic, { source, spec }: Analysis): { title: string; edit: Edit } | undefined {
  const { code, step, path } = problem;
  if (code === "unknown-field" && path) return { title: "Remove it", edit: { op: "set", id: step, path, value: null } };
  if (code !== "unknown-name" && code !== "not-a-dependency") return;

  const [root, name, ...rest] = textAt(yamlOf(source), problem).split(".");
  if (root === "inputs" && name && rest.length === 0 && (step || path?.[1] === "outputs")) {
    const next = ["spec", "inputs", itemsOf(spec.inputs).length];
    return { title: `Add the input \`${name}\``, edit: { op: "set", path: next, value: { name, required: true } } };
  }
  if (code === "not-a-dependency" && step && name && name !== step) {
    return { title: `Wait for \`${name}\``, edit: { op: "connect", from: name, to: step } };
  }
}
