import { useCallbackRef } from "@mantine/hooks";
import { IconFiles } from "@tabler/icons-react";
import { useRef } from "react";
import { flushSync } from "react-dom";
import { YAML } from "@/api/bundles";
import type { FieldDiagnostic, Position } from "@/api/editor";
import { Problems } from "@/components/editor/Problems";
import type { Editing } from "@/components/editor/state/useEditing";
import type { TextHandle } from "@/components/editor/text/CodeEditor";
import { EmptyState } from "@/components/feedback/EmptyState";
import { stepAt } from "../steps";
import { useLastGood } from "../useLastGood";
import { BundleGraph } from "./BundleGraph";
import classes from "./bundle.module.css";
import { FileBar } from "./FileBar";
import { FileEditor } from "./FileEditor";
import { FileTree } from "./FileTree";
import { useBundle } from "./useBundle";

type Props = { editing: Editing; text: boolean; graph: boolean; onRevealInYaml: (problem: FieldDiagnostic) => void };

/** A flow's files or, for TOML, also its graph. */
export default function BundleViews({ editing, text, graph, onRevealInYaml }: Props) {
  const project = useBundle(editing);
  const { path, step, go } = project;
  const { good, stale } = useLastGood(editing);
  const nodes = good?.graph?.nodes ?? [];
  const nodesInFile = stale ? [] : nodes.filter(({ span }) => span.file === path);
  const file = path === YAML ? undefined : project.bundle.files.get(path);

  const editor = useRef<TextHandle>(null);

  function reveal(problem: FieldDiagnostic) {
    if (problem.file === YAML) return onRevealInYaml(problem);
    // The problem's file must be open before its place in it can be shown.
    flushSync(() => go({ file: problem.file, step: null }));
    editor.current?.reveal(problem);
  }

  const select = useCallbackRef((id: string | null) =>
    go({ step: id, file: nodes.find((node) => node.id === id)?.span.file ?? path }),
  );
  const follow = (position: Position) => go({ step: stepAt(nodesInFile, position)?.id });

  return (
    <>
      <div className={classes.views}>
        {text && <FileTree project={project} />}
        {text && !file && (
          <div className={classes.file}>
            <EmptyState icon={IconFiles} title="No files yet">
              Add the scripts that this flow runs. They are saved with each version, and steps read them at
              $SAYSO_SOURCE.
            </EmptyState>
          </div>
        )}
        {text && file && (
          <div className={classes.file}>
            <FileBar project={project} file={file} />
            <FileEditor
              key={path}
              ref={editor}
              project={project}
              file={file}
              chosen={nodesInFile.find(({ id }) => id === step)}
              onCursor={follow}
            />
          </div>
        )}
        {graph && (
          <div className={classes.canvas}>
            <BundleGraph good={good} stale={stale} selected={step} onSelect={select} />
          </div>
        )}
      </div>
      <Problems editing={editing} onReveal={reveal} />
    </>
  );
}
