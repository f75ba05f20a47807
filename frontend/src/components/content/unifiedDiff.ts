export type PatchLine = {
  kind: "header" | "hunk" | "added" | "removed" | "same";
  text: string;
  /** The line's number in the old file and in the new one, for each file that has the line. */
  before?: number;
  after?: number;
};

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/** Reads a unified diff. Hunks are counted off, since a removed "-- note" looks just like a file's header. */
export function parsePatch(patch: string): PatchLine[] {
  const before = { next: 0, end: 0 };
  const after = { next: 0, end: 0 };

  return patch
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .map((line): PatchLine => {
      const hunk = HUNK.exec(line);
      if (hunk) {
        before.next = Number(hunk[1]);
        before.end = before.next + Number(hunk[2] ?? 1);
        after.next = Number(hunk[3]);
        after.end = after.next + Number(hunk[4] ?? 1);
        return { kind: "hunk", text: line };
      }

      const [hasBefore, hasAfter] = [before.next < before.end, after.next < after.end];
      const [sign = " "] = line;
      const text = line.slice(1);
      if (sign === "-" && hasBefore) return { kind: "removed", text, before: before.next++ };
      if (sign === "+" && hasAfter) return { kind: "added", text, after: after.next++ };
      if (sign === " " && hasBefore && hasAfter)
        return { kind: "same", text, before: before.next++, after: after.next++ };

      // A diff written by hand may have no counts, or wrong ones.
      if (/^-(?!--)/.test(line)) return { kind: "removed", text };
      if (/^\+(?!\+\+)/.test(line)) return { kind: "added", text };
      return { kind: "header", text: line };
    });
}
