/**
 * A *source* is a file as stored. Its *text* is what the editor holds: no BOM, and "\n" for every line end.
 * Edits to the text are spliced back into the source, so that nothing else in it changes.
 */
import { Text } from "@codemirror/state";
import type { Position } from "@/api/editor";
import type { Fix, Span } from "@/api/types";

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

/** The reverse of `rangeOf`, for one offset. */
export function positionOf(doc: Text, offset: number): Position {
  const { number, from, text } = doc.lineAt(offset);
  return { line: number, column: [...text.slice(0, offset - from)].length + 1 };
}

function docOf(source: string): Text {
  return Text.of(textOf(source).split("\n"));
}

export function textAt(source: string, span: Span): string {
  const doc = docOf(source);
  const { from, to } = rangeOf(doc, span);
  return doc.sliceString(from, to);
}

export function withFix(source: string, fix: Fix): string {
  const { from, to } = rangeOf(docOf(source), fix);
  return splice(source, from, to, textOf(fix.text).replaceAll("\n", lineEndOf(source)));
}

/** The one replacement that turns a text into another and spares what they share at both ends. */
export function changeBetween(before: string, after: string): { from: number; to: number; insert: string } {
  const shortest = Math.min(before.length, after.length);
  let head = 0;
  while (head < shortest && before[head] === after[head]) head += 1;
  let tail = 0;
  while (tail < shortest - head && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  // Two emoji may share half of their units.
  if (/[\uD800-\uDBFF]/.test(before.charAt(head - 1))) head -= 1;
  if (/[\uDC00-\uDFFF]/.test(before.charAt(before.length - tail))) tail -= 1;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}
