import { expect, test } from "vitest";
import { layOutAxis, type Piece, placeOf } from "./axis";
import { ticksOf } from "./ticks";

const DAY = 86_400_000;
const work = (from: number, to: number) => ({ from, to, phase: "running" as const });
const wait = (from: number, to: number) => ({ from, to, phase: "person" as const });
const widthOf = (axis: Piece[], from: number, to: number) => placeOf(axis, to) - placeOf(axis, from);

test("work is to scale", () => {
  const axis = layOutAxis([work(0, 1000), work(1000, 4000)], 0, 4000);
  expect([-5, 0, 1000, 4000, Number.POSITIVE_INFINITY].map((time) => placeOf(axis, time))).toEqual([0, 0, 0.25, 1, 1]);
});

test("steps of a second stay wide, and alike, on both sides of a day's wait", () => {
  const axis = layOutAxis([work(0, 1000), wait(1000, DAY), work(DAY, DAY + 1000)], 0, DAY + 1000);
  expect(axis.map(({ compressed }) => compressed)).toEqual([false, true, false]);
  expect(widthOf(axis, 0, 1000)).toBeGreaterThan(0.3);
  expect(widthOf(axis, DAY, DAY + 1000)).toBeCloseTo(widthOf(axis, 0, 1000));
});

test("a wait is compressed only where nothing runs beside it", () => {
  const axis = layOutAxis([wait(0, DAY), work(0, 60_000)], 0, DAY);
  expect(axis.filter(({ compressed }) => compressed)).toMatchObject([{ from: 60_000, to: DAY }]);
});

test("a child execution is work, unless it takes as long as people do", () => {
  const isCompressed = (to: number) => layOutAxis([{ from: 0, to, phase: "child" }], 0, to)[0]?.compressed;
  expect([11_000, DAY].map(isCompressed)).toEqual([false, true]);
});

test("a short wait after a long one stays visible, and is the narrower", () => {
  const axis = layOutAxis([wait(0, DAY), wait(DAY, DAY + 3000)], 0, DAY + 3000);
  expect(widthOf(axis, DAY, DAY + 3000)).toBeGreaterThan(0.2);
  expect(widthOf(axis, DAY, DAY + 3000)).toBeLessThan(0.5);
});

test("a wait that goes on grows without a jump", () => {
  const widths = Array.from({ length: 300 }, (_, tick) => 1000 + 10 * tick).map((now) =>
    widthOf(layOutAxis([work(0, 1000), wait(1000, Number.POSITIVE_INFINITY)], 0, now), 1000, now),
  );
  const growth = widths.slice(1).map((width, index) => width - (widths[index] ?? 0));
  expect(Math.min(...growth)).toBeGreaterThan(0);
  expect(Math.max(...growth)).toBeLessThan(0.01);
});

test("ticks fall on round times, count afresh after a compressed wait, and leave room for their labels", () => {
  const axis = layOutAxis([work(0, 3000), work(DAY, DAY + 2000)], 0, DAY + 2000);
  expect(ticksOf(axis, 0.1).map(({ since, offset }) => [since, offset])).toEqual([
    [0, 0],
    [0, 1000],
    [0, 2000],
    [DAY, 0],
    [DAY, 1000],
  ]);
});
