import { expect, test } from "vitest";
import type { Consequence } from "@/api/types";
import { outline } from "./outline";

const at = (level: number, when_holds: boolean | null = null) => ({ level, when_holds }) as Consequence;

test("the child of a calling flow is nested, though it has the request's own level", () => {
  const entries = outline([at(0), at(1), at(0), at(-1), at(0), at(-1)]);
  expect(entries.map(({ depth }) => depth)).toEqual([0, 1, 0, 0, 1, 0]);
  expect(entries.map(({ entersCaller }) => entersCaller)).toEqual([false, false, false, true, false, false]);
});

test("a call that is skipped takes its child's steps with it, and no others", () => {
  const entries = outline([at(0, false), at(1, true), at(2), at(0), at(1, false), at(1)]);
  expect(entries.map(({ skipped }) => skipped)).toEqual([true, true, true, false, true, false]);
});
