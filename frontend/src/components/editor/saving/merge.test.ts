import { expect, test } from "vitest";
import { type Clash, merge, resolve, type Side } from "./merge";

test("changes in different places merge by themselves, line ends and all", () => {
  const parts = merge("a\r\nb\r\nc\r\n", "A\r\nb\r\nc\r\n", "a\r\nb\r\nC\r\n");
  expect(resolve(parts, new Map())).toBe("A\r\nb\r\nC\r\n");
});

test("the same change on both sides is no clash", () => {
  expect(resolve(merge("a\n", "b\n", "b\n"), new Map())).toBe("b\n");
});

test("a clash waits for a choice, which may be both sides", () => {
  const parts = merge("a\nb", "a\ntheirs", "a\nmine");
  const choosing = (side: Side) => resolve(parts, new Map([[parts[1] as Clash, side]]));

  expect(parts[1]).toEqual({ line: 2, theirs: "theirs", mine: "mine" });
  expect(resolve(parts, new Map())).toBeUndefined();
  expect([choosing("theirs"), choosing("mine"), choosing("both")]).toEqual(["a\ntheirs", "a\nmine", "a\ntheirs\nmine"]);
});
