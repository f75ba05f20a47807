import { Text } from "@codemirror/state";
import { expect, test } from "vitest";
import { changeBetween, lineEndOf, positionOf, rangeOf, splice, textOf, withFix } from "./sourceText";

const MIXED = "\uFEFFa: 1\r\nb: 2\nc: 3\r\n";

test("the text has no BOM and one kind of line end", () => {
  expect(textOf(MIXED)).toBe("a: 1\nb: 2\nc: 3\n");
  expect([lineEndOf(MIXED), lineEndOf("one line")]).toEqual(["\r\n", "\n"]);
});

test("an edit leaves the BOM and every other line end as they were", () => {
  expect(splice(MIXED, 0, 1, "x")).toBe("\uFEFFx: 1\r\nb: 2\nc: 3\r\n");
  expect(splice(MIXED, 14, 14, "0")).toBe("\uFEFFa: 1\r\nb: 2\nc: 30\r\n");
  expect(splice(MIXED, 4, 5, " ")).toBe("\uFEFFa: 1 b: 2\nc: 3\r\n");
});

test("any splice of the source is the same splice of its text", () => {
  const text = textOf(MIXED);
  for (let from = 0; from <= text.length; from++) {
    for (let to = from; to <= text.length; to++) {
      expect(textOf(splice(MIXED, from, to, "é\r\n"))).toBe(`${text.slice(0, from)}é\n${text.slice(to)}`);
    }
  }
});

test("a span after an emoji marks the right characters", () => {
  const doc = Text.of(["first", "a: 🚀🚀 wrong"]);
  const { from, to } = rangeOf(doc, { file: "", line: 2, column: 7, end_line: 2, end_column: 12 });
  expect(doc.sliceString(from, to)).toBe("wrong");
});

test("a span past the end stays inside the text", () => {
  expect(rangeOf(Text.of(["ab"]), { file: "", line: 1, column: 9, end_line: 3, end_column: 1 })).toEqual({
    from: 2,
    to: 2,
  });
});

test("a position after an emoji counts it once", () => {
  expect(positionOf(Text.of(["first", "🚀🚀 x"]), 11)).toEqual({ line: 2, column: 4 });
});

test("a fix writes the file's own line ends", () => {
  const fix = { file: "", title: "", text: "x\ny", line: 2, column: 4, end_line: 2, end_column: 5 };
  expect(withFix(MIXED, fix)).toBe("\uFEFFa: 1\r\nb: x\r\ny\nc: 3\r\n");
});

test("the change between two texts is as small as whole characters allow", () => {
  expect(changeBetween("a: 1\n", "a: 11\n")).toEqual({ from: 4, to: 4, insert: "1" });
  expect(changeBetween("a 🚀 b", "a 🚁 b")).toEqual({ from: 2, to: 4, insert: "🚁" });
});
