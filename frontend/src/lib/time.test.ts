import { expect, test } from "vitest";
import { formatAgo, formatDuration, formatLeft, localDay, startOfDay } from "./time";

const NOON = "2030-03-10T12:00:00Z";
const noon = Date.parse(NOON);

test.each([
  [-5, "0ms"],
  [999, "999ms"],
  [59_999, "59s"],
  [60_000, "1m"],
  [200_000, "3m 20s"],
  [90_061_000, "1d 1h"],
])("%i ms last %s", (ms, text) => {
  expect(formatDuration(ms)).toBe(text);
});

test("a past time shows its largest unit, and a clock that is behind shows no future", () => {
  expect(formatAgo(NOON, noon + 7_500_000)).toBe("2h ago");
  expect(formatAgo(NOON, noon + 59_000)).toBe("just now");
  expect(formatAgo(NOON, noon - 90_000)).toBe("just now");
});

test("a deadline shows seconds only when it is near", () => {
  expect(formatLeft(NOON, noon - 10.5 * 86_400_000)).toBe("10d left");
  expect(formatLeft(NOON, noon - 630_000)).toBe("10m left");
  expect(formatLeft(NOON, noon - 90_000)).toBe("1m 30s left");
  expect(formatLeft(NOON, noon + 1)).toBe("due now");
});

test("calendar days are local and cross the end of a month", () => {
  expect(localDay(new Date(2030, 2, 1, 23, 59), -1)).toBe("2030-02-28");
  expect(startOfDay("2030-02-28", 1)).toBe(new Date(2030, 2, 1).toISOString());
  expect(startOfDay("soon")).toBeUndefined();
  expect(startOfDay("")).toBeUndefined();
});
