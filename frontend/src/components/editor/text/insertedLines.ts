import { EditorView } from "@codemirror/view";

/**
 * Dictation, a text expander or a phone's keyboard can insert several lines at once. Left to read those back from the
 * page, CodeMirror loses a line break where its drawn part of a long text begins, far from the cursor.
 */
export const insertedLines = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const selection = getSelection();
    if (inputType !== "insertText" || !data?.includes("\n") || !selection?.rangeCount || view.state.readOnly)
      return false;
    // The editor's own selection may not yet have caught up with the browser's.
    const range = selection.getRangeAt(0);
    const from = view.posAtDOM(range.startContainer, range.startOffset);
    const to = view.posAtDOM(range.endContainer, range.endOffset);
    const insert = view.state.toText(data);
    view.dispatch({
      changes: { from, to, insert },
      selection: { anchor: from + insert.length },
      scrollIntoView: true,
      userEvent: "input.paste",
    });
    return true;
  },
});
