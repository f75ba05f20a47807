import { createPatch } from "diff";
import { expect, test } from "vitest";
import { interdiff } from "./interdiff";

const ORIGINAL = Array.from({ length: 40 }, (_, n) => `line ${n + 1}\n`).join("");

function part(name: string, before: string, after: string, blob = "abc") {
  const hunks = createPatch(name, before, after, "", "", { context: 3 }).replace(/^[^@]*/, "");
  return `diff --git a/${name} b/${name}\nindex ${blob}..def 100644\n--- a/${name}\n+++ b/${name}\n${hunks}`;
}

const edited = (...edits: [string, string][]) => edits.reduce((text, [a, b]) => text.replace(a, b), ORIGINAL);
const changedLines = (patch: string | null) => patch?.split("\n").filter((line) => /^[-+@]/.test(line));

test("only what the second round did shows, at its place in the file", () => {
  const first = part("a", ORIGINAL, edited(["line 2\n", "two\nand a half\n"], ["line 20\n", "twenty\n"]));
  const second = part("a", ORIGINAL, edited(["line 2\n", "two\nand a half\n"], ["line 35\n", ""]));
  expect(changedLines(interdiff(` a | 3\n\n${first}`, ` a | 4\n\n${second}`))).toEqual([
    "@@ -18,7 +18,7 @@",
    "-twenty",
    "+line 20",
    "@@ -33,7 +33,6 @@",
    "-line 35",
  ]);
});

test("a file that is new shows whole, and one that is left as it was does not show", () => {
  const kept = part("a", ORIGINAL, edited(["line 2\n", ""]));
  expect(interdiff(kept, kept + part("b", "", "new\n"))).toBe("diff --git a/b b/b\n@@ -0,0 +1,1 @@\n+new");
});

test("a change with no lines is still named", () => {
  const image = (blob: string) => `diff --git a/i b/i\nindex abc..${blob}\nBinary files a/i and b/i differ\n`;
  expect(interdiff(image("1"), image("2"))).toContain("cannot be compared");
  expect(interdiff("diff --git a/x b/x\nold mode 100644\nnew mode 100755\n", "")).toContain("No longer: new mode");
});

test.each([
  ["another original", part("a", "x\n", "z\n", "123")],
  ["an original that disagrees", part("a", "other\n", "z\n")],
  ["a commit message", `Subject: Fix\n\n${part("a", "x\n", "z\n")}`],
  ["a line outside its hunk", `${part("a", "x\n", "z\n")}+more\n`],
  ["a NUL", part("a", "x\n", "\0z\n")],
  ["a file twice", part("a", "x\n", "z\n").repeat(2)],
])("it gives up on %s", (_, later) => {
  expect(interdiff(part("a", "x\n", "y\n"), later)).toBeNull();
});
