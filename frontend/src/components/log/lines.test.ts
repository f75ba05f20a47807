import { expect, test } from "vitest";
import { linesOf, MAX_LINE_LENGTH, MAX_LINES } from "./lines";

const encode = (text: string) => new TextEncoder().encode(text);
const read = (text: string, start = 0) => linesOf({ start, bytes: encode(text) }, "end");
const texts = (text: string, start = 0) => read(text, start).lines.map((line) => line.text);

test("a colour lasts over lines until it is reset", () => {
  const { lines } = read("\x1b[1;31mone\ntwo\x1b[m three\n");
  const red = { bold: true, color: "#f6787c" };
  expect(lines.map((line) => line.runs)).toEqual([
    [{ text: "one", pen: red }],
    [
      { text: "two", pen: red },
      { text: " three", pen: {} },
    ],
  ]);
});

test("indexed and true colours leave the codes after them alone", () => {
  expect(read("\x1b[38;5;208;48;2;1;2;3;4mx").lines[0]?.runs[0]?.pen).toEqual({
    color: "rgb(255 135 0)",
    background: "rgb(1 2 3)",
    underline: true,
  });
});

test("other escapes vanish, also one that is half written", () => {
  expect(texts("\x1b[2K\x1b]8;;file:///x\x1b\\link\x1b]8;;\x07\x1b(B!\x1b[3")).toEqual(["link!"]);
});

test("a progress bar shows its last state, and CRLF ends a line", () => {
  expect(texts("10%\r100%\r\ndone\r\n")).toEqual(["100%", "done"]);
});

test("half a character is held back", () => {
  expect(linesOf({ start: 0, bytes: encode("ok ✓").slice(0, -1) }, "end").lines[0]?.text).toBe("ok ");
});

test("the tail of a log drops its broken first line and says that it is cut", () => {
  expect(texts("ken\nwhole\n", 100)).toEqual(["whole"]);
  expect(read("ken\nwhole\n", 100).cut).toBe(true);
});

test("too many lines and too long a line are bounded", () => {
  const { lines, cut } = read(`${"\n".repeat(MAX_LINES)}${"x".repeat(1_000_000)}`);
  expect([lines.length, cut]).toEqual([MAX_LINES, true]);
  expect(lines.at(-1)?.text.length).toBeLessThan(MAX_LINE_LENGTH + 100);
});

test("a line's offset counts bytes, from the start of the log", () => {
  expect(read("ken\n✓\n\nlast", 100).lines.map((line) => line.offset)).toEqual([104, 108, 109]);
});
