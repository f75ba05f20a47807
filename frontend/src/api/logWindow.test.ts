import { expect, test } from "vitest";
import { advance, type LogWindow, type RangeReader, WINDOW_BYTES } from "./logWindow";

function serve(log: string): RangeReader {
  return async (range) => {
    const [first, last] = range.split("-");
    const start = first ? Number(first) : Math.max(0, log.length - Number(last));
    const part = log.slice(start, first ? Number(last) + 1 : undefined);
    return { bytes: new TextEncoder().encode(part), start, size: log.length };
  };
}

const text = ({ bytes }: LogWindow) => new TextDecoder().decode(bytes);

test("a growing log is read without a gap or a repeat", async () => {
  let held = await advance(undefined, serve(""));
  for (const log of ["o", "one\n", "one\ntwo\n"]) {
    held = await advance(held, serve(log));
    expect(text(held)).toBe(log);
  }
});

test("with nothing new the window is the same object, so nothing renders", async () => {
  const held = await advance(undefined, serve("one\n"));
  expect(await advance(held, serve("one\n"))).toBe(held);
});

test("a flood is skipped up to its tail", async () => {
  const flood = `one\n${"x".repeat(5 * WINDOW_BYTES)}end`;
  const held = await advance(await advance(undefined, serve("one\n")), serve(flood));
  expect([held.start, held.bytes.length]).toEqual([flood.length - WINDOW_BYTES, WINDOW_BYTES]);
  expect(text(held).slice(-4)).toBe("xend");
});
