import type { LogWindow } from "@/api/logWindow";
import { type Pen, parseAnsi, type Run } from "./ansi";

export const MAX_LINES = 50_000;
export const MAX_LINE_LENGTH = 4_000;

const NEWLINE = 10;

/** `offset` is that of its first byte in the log. */
export type Line = { offset: number; text: string; runs: Run[] };

/** The lines to show, and whether some are left out. Of too many, those at the given side are kept. */
export function linesOf({ start, bytes }: LogWindow, side: "start" | "end"): { lines: Line[]; cut: boolean } {
  // As a stream, so that a character whose last bytes are not written yet is held back.
  const texts = new TextDecoder().decode(bytes, { stream: true }).split("\n");
  if (texts.at(-1) === "") texts.pop();
  let next = 0;
  const all = texts.map((raw) => {
    const offset = start + next;
    next = bytes.indexOf(NEWLINE, next) + 1;
    return { raw, offset };
  });
  // A window into a longer log begins in the middle of a line.
  if (start > 0 && all.length > 1) all.shift();

  let pen: Pen = {};
  const kept = side === "end" ? all.slice(-MAX_LINES) : all.slice(0, MAX_LINES);
  const lines = kept.map(({ raw, offset }) => {
    const parsed = parseAnsi(shorten(lastRedraw(raw)), pen);
    pen = parsed.pen;
    return { offset, runs: parsed.runs, text: parsed.runs.map((run) => run.text).join("") };
  });
  return { lines, cut: start > 0 || all.length > MAX_LINES };
}

/** A progress bar redraws its line after each carriage return. */
function lastRedraw(line: string): string {
  return line.includes("\r") ? (line.split("\r").findLast(Boolean) ?? "") : line;
}

function shorten(line: string): string {
  const extra = line.length - MAX_LINE_LENGTH;
  return extra > 0
    ? `${line.slice(0, MAX_LINE_LENGTH)}\x1b[0;2m … the download has the rest of this line\x1b[0m`
    : line;
}
