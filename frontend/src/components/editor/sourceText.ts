/**
 * A *source* is a file as stored. Its *text* is what the editor holds: no BOM, and "\n" for every line end.
 * Edits to the text are spliced back into the source, so that nothing else in it changes.
 */
import type { Text } from "@codemirror/state";
import type { Span } from "@/api/types";

const BOM = "\uFEFF";

export function textOf(source: string): string {
  return source.slice(source.startsWith(BOM) ? 1 : 0).replace(/\r\n?/g, "\n");
}

/** The line end that new lines get: that of the first line. */
export function lineEndOf(source: string): string {
  return /\r\n?|\n/.exec(source)?.[0] ?? "\n";
}

/** Replaces what lies between two offsets of the source's text. */
export function splice(source: string, from: number, to: number, insert: string): string {
  return source.slice(0, sourceOffset(source, from)) + insert + source.slice(sourceOffset(source, to));
}

function sourceOffset(source: string, textOffset: number): number {
  let offset = textOffset + (source.startsWith(BOM) ? 1 : 0);
  for (let at = source.indexOf("\r\n"); at !== -1 && at < offset; at = source.indexOf("\r\n", at + 2)) offset += 1;
  return offset;
}

/** The server counts lines and code points from 1; CodeMirror counts UTF-16 units from the start of the text. */
export function rangeOf(doc: Text, span: Span): { from: number; to: number } {
  function offset(line: number, column: number): number {
    if (line > doc.lines) return doc.length;
    const { from, text } = doc.line(line);
    return from + [...text].slice(0, column - 1).join("").length;
  }

  return { from: offset(span.line, span.column), to: offset(span.end_line, span.end_column) };
}
