import { expect, test } from "vitest";
import { parsePatch } from "./unifiedDiff";

const kinds = (patch: string) => parsePatch(patch).map(({ kind }) => kind);

test("lines are numbered on the sides that they are on", () => {
  expect(parsePatch("@@ -7,2 +9,2 @@\n keep\n-old\n+new\n").slice(1)).toEqual([
    { kind: "same", text: "keep", before: 7, after: 9 },
    { kind: "removed", text: "old", before: 8 },
    { kind: "added", text: "new", after: 10 },
  ]);
});

test("a changed line that looks like a file's header is still a change", () => {
  const patch = "--- a\n+++ a\n@@ -1 +1 @@\n--- note\n+++ count\n--- b\n+++ b";
  expect(kinds(patch)).toEqual(["header", "header", "hunk", "removed", "added", "header", "header"]);
});

test("changes outside any hunk are coloured too", () => {
  expect(kinds("-old\n+new")).toEqual(["removed", "added"]);
});
