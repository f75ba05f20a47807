import { setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useLayoutEffect, useRef, useState } from "react";
import type { Diagnostic, Fix, Span } from "@/api/types";
import classes from "./CodeEditor.module.css";
import { yamlEditing } from "./extensions";
import { lineEndOf, rangeOf, splice, textOf } from "./sourceText";

export type EditorHandle = { reveal: (span: Span) => void; applyFix: (fix: Fix) => void };

type Props = {
  ref?: Ref<EditorHandle>;
  label: string;
  source: string;
  /** Without it the editor is read-only. */
  onChange?: (source: string) => void;
  /** The problems of `analyzed`. They are marked only if that is still the source; older marks move with the text. */
  problems?: { analyzed: string; diagnostics: Diagnostic[] };
};

const fromProps = Annotation.define<true>();

export function CodeEditor({ ref, label, source, onChange, problems }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  const held = useRef({ source, lineEnd: lineEndOf(source) });
  const readOnly = !onChange;

  const reportEdit = useEffectEvent(({ docChanged, changes, transactions }: ViewUpdate) => {
    if (!docChanged || transactions.some((transaction) => transaction.annotation(fromProps))) return;
    changes.iterChanges((from, to, newFrom, _newTo, inserted) => {
      const insert = inserted.sliceString(0, inserted.length, held.current.lineEnd);
      held.current.source = splice(held.current.source, newFrom, newFrom + to - from, insert);
    });
    onChange?.(held.current.source);
  });

  useLayoutEffect(() => {
    const created = new EditorView({
      parent: parent.current ?? undefined,
      doc: textOf(held.current.source),
      extensions: [
        yamlEditing,
        EditorState.readOnly.of(readOnly),
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.updateListener.of((update) => reportEdit(update)),
      ],
    });
    setView(created);
    return () => created.destroy();
  }, [label, readOnly]);

  // A source from outside is one more change, so Undo brings back what it replaced.
  useLayoutEffect(() => {
    if (!view || source === held.current.source) return;
    held.current = { source, lineEnd: lineEndOf(source) };
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert: textOf(source) },
      annotations: fromProps.of(true),
    });
  }, [view, source]);

  useEffect(() => {
    if (!view || problems?.analyzed !== source || source !== held.current.source) return;
    const marks = problems.diagnostics.map((problem) => ({
      ...rangeOf(view.state.doc, problem),
      severity: problem.severity,
      message: problem.message,
    }));
    view.dispatch(setDiagnostics(view.state, marks));
  }, [view, source, problems]);

  useImperativeHandle(ref, () => ({
    reveal(span) {
      if (!view) return;
      const { from, to } = rangeOf(view.state.doc, span);
      view.dispatch({
        selection: { anchor: from, head: to },
        effects: EditorView.scrollIntoView(from, { y: "center" }),
      });
      view.focus();
    },
    applyFix(fix) {
      if (!view) return;
      const range = rangeOf(view.state.doc, fix);
      const insert = view.state.toText(fix.text);
      view.dispatch({
        changes: { ...range, insert },
        selection: { anchor: range.from + insert.length },
        scrollIntoView: true,
      });
      view.focus();
    },
  }));

  return <div ref={parent} className={classes.editor} />;
}
