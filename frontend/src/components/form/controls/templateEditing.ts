import { type CompletionContext, insertCompletionText } from "@codemirror/autocomplete";
import { standardKeymap } from "@codemirror/commands";
import type { EditorState, Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import type { Offer } from "@/api/editor";
import { completing, completionOf } from "@/components/editor/text/assistance";
import { expressionMarks } from "@/components/editor/text/expressionMarks";

type Options = {
  label: () => string;
  /** Whether all of the text is an expression, with no need of `${{ }}`. */
  bare: boolean;
  names: (state: EditorState) => Offer[];
};

export function templateEditing({ label, bare, names }: Options): Extension {
  function complete(context: CompletionContext) {
    const word = context.matchBefore(/[\w.-]*/);
    const inside = bare || isInsideBraces(context.state.sliceDoc(0, context.pos));
    if (!word || !inside || !(word.text || context.explicit || context.matchBefore(/\{\{ ?/))) return null;
    const offers = names(context.state).filter((offer) => context.explicit || offer.label !== word.text);
    const options = offers.map((offer) =>
      completionOf(offer, (view, _, from, to) => writeName(view, offer.label, bare, { from, to })),
    );
    return { from: word.from, options };
  }

  return [
    EditorView.lineWrapping,
    EditorView.contentAttributes.of(() => ({ "aria-label": label(), tabindex: "0" })),
    expressionMarks,
    completing(complete),
    keymap.of(standardKeymap),
  ];
}

/** As if the last key were typed once more, unless the person has moved on since `asked`. */
export function completeAgain(view: EditorView, asked: EditorState) {
  const { doc, selection } = view.state;
  if (view.hasFocus && doc === asked.doc && selection.eq(asked.selection)) view.dispatch({ userEvent: "input.type" });
}

function isInsideBraces(before: string): boolean {
  return before.lastIndexOf("${{") > before.lastIndexOf("}}");
}

/** Writes a name with the braces that it lacks. After one that still needs its key, the cursor stays inside them. */
export function writeName(view: EditorView, name: string, bare: boolean, { from, to }: { from: number; to: number }) {
  const [before, after] = [view.state.sliceDoc(0, from), view.state.sliceDoc(to)];
  const inside = isInsideBraces(before);
  const opening = bare ? "" : !inside ? "${{ " : before.endsWith("{{") ? " " : "";
  const closing = bare || (inside && /^[^{]*\}\}/.test(after)) ? "" : " }}";
  const anchor = from + (opening + name + (name.endsWith(".") ? "" : closing)).length;
  view.dispatch({ ...insertCompletionText(view.state, opening + name + closing, from, to), selection: { anchor } });
}
