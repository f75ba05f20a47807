import { expect, test } from "vitest";
import { amountOf, unitFor } from "./units";

test("a value shows in the largest unit in which it is whole", () => {
  const labels = [86400, 5400, 61, 0, undefined].map((seconds) => unitFor("duration", seconds).label);
  expect(labels).toEqual(["days", "minutes", "seconds", "seconds", "minutes"]);
  expect(unitFor("bytes", 2 ** 29).label).toBe("MiB");
});

test("typed text becomes a number, nothing, or stays text", () => {
  const hours = unitFor("duration", 3600);
  expect(["1.1", "2.", " ", "soon", "0x10"].map((text) => amountOf(text, hours))).toEqual([
    3960,
    7200,
    null,
    "soon",
    "0x10",
  ]);
});

test("a comma is a decimal point, unless it could mark thousands", () => {
  const minutes = unitFor("duration", 60);
  const amounts = ["1,5", "0,25", "2,", "1,500", "1.000,5", ","].map((text) => amountOf(text, minutes));
  expect(amounts).toEqual([90, 15, 120, "1,500", "1.000,5", ","]);
});
