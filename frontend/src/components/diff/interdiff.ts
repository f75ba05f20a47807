import { structuredPatch } from "diff";
import { type PatchLine, parsePatch } from "@/components/content/unifiedDiff";

// Not `^`, which also matches after a carriage return inside a line.
const FILE_START = /(?<=\n)(?=diff --git )/;
// These headers say nothing that the first line and the hunks do not.
const IMPLIED = /^(diff --git |index |--- |\+\+\+ )/;
const MOST_LINES = 200_000;
const EFFORT = { context: 3, maxEditLength: 2000 };
// Marks a line of the original that neither patch shows.
const UNSEEN = "\0";

/**
 * What the later of two git patches of one original does that the earlier did not, as a patch.
 * Null if they are not that, or too large to compare.
 */
export function interdiff(earlier: string, later: string): string | null {
  const [before, after] = [filesOf(earlier), filesOf(later)];
  if (!before || !after) return null;
  const changed = [...new Set([...after.keys(), ...before.keys()])].filter((key) => before.get(key) !== after.get(key));
  const parts = changed.map((heading) => compare(heading, before.get(heading) ?? "", after.get(heading) ?? ""));
  return parts.includes(null) ? null : parts.join("\n");
}

/** Each file's part, by its first line. Only a diffstat may come before them, since that is left out. */
function filesOf(patch: string): Map<string, string> | null {
  const [preamble = "", ...parts] = `\n${patch}`.split(FILE_START);
  if (/^\S/m.test(preamble) || patch.includes(UNSEEN)) return null;
  const files = new Map(parts.map((part) => [part.split("\n", 1).join(""), part]));
  return files.size === parts.length ? files : null;
}

function compare(heading: string, earlier: string, later: string): string | null {
  const [first, second] = [parsePatch(earlier), parsePatch(later)];
  const original = originalOf([...first, ...second]);
  if (!original || (earlier && later && blobOf(earlier) !== blobOf(later))) return null;
  const hunks = structuredPatch("", "", applied(first, original), applied(second, original), "", "", EFFORT)?.hunks;
  if (!hunks) return null;

  const [was, is] = [remarksOf(first), remarksOf(second)];
  const lines = [
    ...was.filter((remark) => !is.includes(remark)).map((remark) => `No longer: ${remark}`),
    ...is.filter((remark) => !was.includes(remark)),
    ...hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldLines ? oldStart : oldStart - 1},${oldLines} +${newLines ? newStart : newStart - 1},${newLines} @@`,
      ...lines.map((line) => (line[1] === UNSEEN ? `${line[0]}…` : line)),
    ]),
  ];
  return [heading, lines.join("\n") || "It has changed, but cannot be compared line by line."].join("\n");
}

/** The id of the file that a part starts from. */
function blobOf(part: string): string | undefined {
  return /^index (\w+)\.\./m.exec(part)?.[1];
}

/** Modes, renames, and that a file is new or binary. */
function remarksOf(lines: PatchLine[]): string[] {
  return lines.filter(({ kind, text }) => kind === "header" && text && !IMPLIED.test(text)).map(({ text }) => text);
}

/** As much of the original as these lines show, or null if they disagree on it or lie outside their hunks. */
function originalOf(lines: PatchLine[]): string[] | null {
  const original: string[] = [];
  for (const { kind, text, before, after } of lines) {
    if (kind === "header" || kind === "hunk") continue;
    if (!before && !after) return null;
    if (!before) continue;
    if (before > MOST_LINES || (original[before - 1] ?? text) !== text) return null;
    original[before - 1] = text;
  }
  return Array.from(original, (text, index) => text ?? UNSEEN + index);
}

function applied(lines: PatchLine[], original: string[]): string {
  const removed = new Set(lines.filter(({ kind }) => kind === "removed").map(({ before }) => before));
  const result = original.filter((_, index) => !removed.has(index + 1));
  for (const { kind, text, after = 0 } of lines) if (kind === "added") result.splice(after - 1, 0, text);
  return result.map((text) => `${text}\n`).join("");
}
