import { diffArrays, diffWordsWithSpace } from "diff";

/** A stretch of a line. In a line that replaces another, `changed` marks the words that differ. */
export type Piece = { text: string; changed: boolean };
export type Row = { kind: "same" | "removed" | "added"; before?: number; after?: number; pieces: Piece[] };
/** Rows in a run. Those far from any change are `folded`. */
export type Block = { folded: boolean; rows: Row[] };

const CONTEXT = 3;
/** Past this, the texts count as wholly different, so that no pair of them can freeze the page. */
const EFFORT = { maxEditLength: 2000 };

/** Splits a text into lines that keep their line ends, so that joining them gives the text back. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function diffRows(before: string, after: string): Row[] {
  const [earlier, later] = [linesOf(before), linesOf(after)];
  const changes = diffArrays(earlier, later, EFFORT) ?? [
    { value: earlier, removed: true, added: false },
    { value: later, removed: false, added: true },
  ];
  const count = { before: 0, after: 0 };

  return changes.flatMap(({ value, removed, added }, index) => {
    const other = changes[removed ? index + 1 : index - 1];
    const paired = (removed ? other?.added : added && other?.removed) && other?.value.length === value.length;
    return value.map((line, offset) => ({
      kind: removed ? "removed" : added ? "added" : "same",
      before: added ? undefined : ++count.before,
      after: removed ? undefined : ++count.after,
      pieces: piecesOf(line, paired ? other.value[offset] : undefined),
    }));
  });
}

function piecesOf(line: string, counterpart: string | undefined): Piece[] {
  const bare = (text: string) => text.replace(/\r?\n$/, "");
  const words = counterpart === undefined ? undefined : diffWordsWithSpace(bare(counterpart), bare(line), EFFORT);
  if (!words) return [{ text: bare(line), changed: false }];
  return words.filter(({ removed }) => !removed).map(({ value, added }) => ({ text: value, changed: added }));
}

export function blocksOf(rows: Row[]): Block[] {
  const blocks: Block[] = [];
  rows.forEach((row, index) => {
    const folded = rows.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).every(({ kind }) => kind === "same");
    const last = blocks.at(-1);
    if (last?.folded === folded) last.rows.push(row);
    else blocks.push({ folded, rows: [row] });
  });
  // Folding a line or two would save no room.
  return blocks.map((block) => ({ ...block, folded: block.folded && block.rows.length > 2 }));
}
