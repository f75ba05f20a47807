import { expect, test } from "vitest";
import { blocksOf, diffRows } from "./rows";

const numbered = (count: number, prefix = "") => Array.from({ length: count }, (_, n) => `${prefix}${n}\n`).join("");

test("rows carry the line numbers of both texts", () => {
  const rows = diffRows("a\nb\nc\n", "a\nc\nd\n").map(({ kind, before, after }) => [kind, before, after]);
  expect(rows).toEqual([
    ["same", 1, 1],
    ["removed", 2, undefined],
    ["same", 3, 2],
    ["added", undefined, 3],
  ]);
});

test("in a replaced line the words that differ are marked", () => {
  const marked = diffRows("needs: [build]\r\n", "needs: [compile]\r\n").map(({ pieces }) =>
    pieces.map(({ text, changed }) => (changed ? `<${text}>` : text)).join(""),
  );
  expect(marked).toEqual(["needs: [<build>]", "needs: [<compile>]"]);
});

test("lines far from a change are folded", () => {
  const blocks = blocksOf(diffRows(numbered(20), numbered(20).replace("\n5\n", "\nfive\n")));
  expect(blocks.map(({ folded, rows }) => [folded, rows.length])).toEqual([
    [false, 2],
    [false, 8],
    [true, 11],
  ]);
});

test("texts too different to compare replace each other whole", () => {
  const kinds = diffRows(numbered(1500, "a"), numbered(1501, "b")).map(({ kind }) => kind);
  expect(kinds).toEqual([...Array(1500).fill("removed"), ...Array(1501).fill("added")]);
});
