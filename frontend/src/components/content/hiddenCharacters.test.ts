import { expect, test } from "vitest";
import { splitHidden } from "./hiddenCharacters";

const shown = (text: string) =>
  splitHidden(text)
    .map((stretch) => (stretch.hidden ? `[${stretch.text}]` : stretch.text))
    .join("");

test.each([
  ["report\u202Efdp.exe", "report[U+202E]fdp.exe"],
  ["pro\u200B\u200B\u200Bd", "pro[U+200B×3]d"],
  ["rm\u00A0-r", "rm[U+00A0]-r"],
  ["harmful\rharmless", "harmful[U+000D]harmless"],
  ["\x1b[8m", "[U+001B][8m"],
  ["a\u{E0041}\u3164", "a[U+E0041][U+3164]"],
  ["👍\u200D", "👍[U+200D]"],
])("%j is shown as %s", (text, expected) => {
  expect(shown(text)).toBe(expected);
});

test.each(["tabs\tand\r\nlines\n", "שלום, café, 日本語", "👩‍💻 ⚠️ 1️⃣", ""])("%j is left alone", (text) => {
  expect(shown(text)).toBe(text);
});
