import { EditorView } from "@codemirror/view";

/**
 * Dictation, a text expander or a phone's keyboard can insert several lines at once. Left to read those back from the
 * page, CodeMirror loses a line break where its drawn part of a long text begins, far from the cursor.
 */
export const insertedLines = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || !data?.includes("\n") || view.state.readOnly) return false;
    view.dispatch(view.state.replaceSelection(data), { scrollIntoView: true, userEvent: "input.paste" });
    return true;
  },
});
