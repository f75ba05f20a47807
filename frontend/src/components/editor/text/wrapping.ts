import { Decoration, EditorView } from "@codemirror/view";

const MAX_INDENT = 24;

const hangingIndents = EditorView.decorations.of(({ state: { doc }, viewport }) => {
  const lines = [];
  for (let n = doc.lineAt(viewport.from).number; n <= doc.lineAt(viewport.to).number; n++) {
    const { from, text } = doc.line(n);
    const indent = Math.min(MAX_INDENT, text.length - text.trimStart().length + 2);
    const style = `padding-left: calc(${indent}ch + 6px); text-indent: -${indent}ch`;
    lines.push(Decoration.line({ attributes: { style } }).range(from));
  }
  return Decoration.set(lines);
});

/** A long line goes on under its own start, so that the indentation, which carries meaning, stays readable. */
export const wrapping = [EditorView.lineWrapping, hangingIndents];
