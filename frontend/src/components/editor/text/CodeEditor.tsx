import { setDiagnostics } from "@codemirror/lint";
import type { Extension } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { type Ref, useEffect, useImperativeHandle, useLayoutEffect, useRef } from "react";
import type { Position } from "@/api/editor";
import type { Span } from "@/api/types";
import type { Editing } from "../state/useEditing";
import classes from "./CodeEditor.module.css";
import { lineEndOf, positionOf, rangeOf, splice, textOf } from "./sourceText";
import { useCodeMirror } from "./useCodeMirror";

export type TextHandle = { reveal: (span: Span) => void };

export type CodeEditorProps = {
  ref?: Ref<TextHandle>;
  editing: Pick<Editing, "source" | "analysis" | "write" | "readOnlyReason">;
  /** Called once. */
  extensions: () => Extension;
  /** The step that is chosen in any view. Its text is selected, unless the cursor is already there. */
  chosen?: { id: string; span: Span };
  onCursor?: (position: Position) => void;
};

export function CodeEditor({ ref, editing, extensions, chosen, onCursor }: CodeEditorProps) {
  const { source, analysis } = editing;
  const current = analysis?.source === source;
  // Keys can come faster than renders.
  const newest = useRef(source);
  useLayoutEffect(() => {
    newest.current = source;
  }, [source]);

  function onUpdate({ docChanged, changes, state, transactions, view }: ViewUpdate) {
    if (docChanged) {
      const lineEnd = lineEndOf(newest.current);
      changes.iterChanges((from, to, newFrom, _newTo, inserted) => {
        const insert = inserted.sliceString(0, inserted.length, lineEnd);
        newest.current = splice(newest.current, newFrom, newFrom + to - from, insert);
      });
      const typed = transactions.every((done) => done.isUserEvent("input.type") || done.isUserEvent("delete"));
      editing.write(newest.current, typed ? "typing" : undefined);
    } else if (view.hasFocus && transactions.some((done) => done.isUserEvent("select"))) {
      onCursor?.(positionOf(state.doc, state.selection.main.head));
    }
  }

  const { parent, view } = useCodeMirror({
    text: textOf(source),
    readOnly: Boolean(editing.readOnlyReason),
    extensions,
    onUpdate,
  });

  // Until the analysis of the newest text comes, older marks move with the text.
  useEffect(() => {
    if (!view || analysis?.source !== newest.current) return;
    const marks = analysis.diagnostics.map((problem) => ({
      ...rangeOf(view.state.doc, problem),
      severity: problem.severity,
      message: problem.message,
    }));
    // The list of problems may just have grown over the line being typed.
    const effects = view.hasFocus ? EditorView.scrollIntoView(view.state.selection.main.head) : [];
    view.dispatch(setDiagnostics(view.state, marks), { effects });
  }, [view, analysis]);

  function select(span: Span) {
    if (!view) return;
    const { from, to } = rangeOf(view.state.doc, span);
    // The browser remembers its own selection, and would bring that back with the focus.
    if (view.contentDOM.contains(getSelection()?.anchorNode ?? null)) getSelection()?.removeAllRanges();
    const end = from + view.state.sliceDoc(from, to).trimEnd().length;
    view.dispatch({
      selection: { anchor: end, head: from },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
  }

  // Each choice is acted on once, as soon as its span is one of the text on screen.
  const actedOn = useRef<string>(undefined);
  useEffect(() => {
    if (!view || !current || actedOn.current === chosen?.id) return;
    actedOn.current = chosen?.id;
    if (chosen && !view.hasFocus) select(chosen.span);
  });

  useImperativeHandle(ref, () => ({
    reveal(span) {
      select(span);
      view?.focus();
    },
  }));

  return <div ref={parent} className={classes.editor} />;
}
