import { Annotation, Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { insertedLines } from "./insertedLines";
import { changeBetween } from "./sourceText";

type Options = {
  text: string;
  readOnly: boolean;
  /** Called once. */
  extensions: () => Extension;
  /** Hears of what the person does, and not of a new `text`. */
  onUpdate: (update: ViewUpdate) => void;
};

const fromOutside = Annotation.define<true>();
const access = new Compartment();

/** A CodeMirror in `parent` that shows `text`. */
export function useCodeMirror({ text, readOnly, extensions, onUpdate }: Options) {
  const parent = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();

  const report = useEffectEvent((update: ViewUpdate) => {
    if (!update.transactions.some((transaction) => transaction.annotation(fromOutside))) onUpdate(update);
  });
  const create = useEffectEvent(
    () =>
      new EditorView({
        parent: parent.current ?? undefined,
        doc: text,
        extensions: [
          extensions(),
          insertedLines,
          access.of([]),
          EditorView.updateListener.of((update) => report(update)),
        ],
      }),
  );

  useLayoutEffect(() => {
    const created = create();
    setView(created);
    return () => created.destroy();
  }, []);

  useLayoutEffect(() => {
    view?.dispatch({ effects: access.reconfigure(EditorState.readOnly.of(readOnly)) });
  }, [view, readOnly]);

  useLayoutEffect(() => {
    const shown = view?.state.doc.toString();
    if (!view || shown === undefined || shown === text) return;
    const change = changeBetween(shown, text);
    // While someone types here, a change from outside is an undo, and the cursor goes to it.
    const follow = view.hasFocus && { selection: { anchor: change.from + change.insert.length }, scrollIntoView: true };
    view.dispatch({ changes: change, annotations: fromOutside.of(true), ...follow });
  }, [view, text]);

  return { parent, view };
}
