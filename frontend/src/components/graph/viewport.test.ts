import { expect, test } from "vitest";
import { openingViewport } from "./viewport";

const PHONE = { width: 390, height: 320 };
const START = { x: 100, y: 30 };

test("a graph that is too tall for a phone still shows its whole width", () => {
  const { x, zoom } = openingViewport({ width: 542, height: 900 }, PHONE, START);
  expect(x).toBeGreaterThan(0);
  expect(x + 542 * zoom).toBeLessThan(PHONE.width);
});

test("a graph that fits in neither direction is not shrunk until it cannot be read", () => {
  expect(openingViewport({ width: 2000, height: 900 }, PHONE, START).zoom).toBe(0.8);
});
