import { expect, test } from "vitest";
import { layOut, NODE, type Structure } from "./layout";
import { neighbourOf } from "./neighbours";
import { isInView, openingViewport, steadyViewport } from "./viewport";

const CANVAS = { width: 700, height: 700 };

function steps(count: number, needs: (index: number) => number[]): Structure {
  return Array.from({ length: count }, (_, index) => ({ id: `s${index}`, needs: needs(index).map((n) => `s${n}`) }));
}

const chain = (count: number) => steps(count, (index) => (index > 0 ? [index - 1] : []));
const fan = (count: number) => steps(count, (index) => (index > 0 ? [0] : []));

test("a chain runs down, and a wide fan runs right", () => {
  expect(layOut(chain(6)).direction).toBe("down");
  expect(layOut(fan(12)).direction).toBe("right");
});

test("siblings keep the order in which they were written", () => {
  const [, ...siblings] = layOut(fan(12)).steps;
  expect(siblings.toSorted((a, b) => a.y - b.y)).toEqual(siblings);
});

test("no two of 64 steps overlap", () => {
  const placed = layOut(steps(64, (index) => (index > 0 ? [index >> 1, Math.max(0, index - 7)] : []))).steps;
  const overlapping = placed.filter((a) =>
    placed.some((b) => a !== b && Math.abs(a.x - b.x) < NODE.width && Math.abs(a.y - b.y) < NODE.height),
  );
  expect(placed).toHaveLength(64);
  expect(overlapping).toEqual([]);
});

test("needs that lead nowhere are left out, and any id is a good one", () => {
  const { edges } = layOut([
    { id: "constructor", needs: ["constructor", "gone"] },
    { id: "next", needs: ["constructor", "constructor"] },
  ]);
  expect(edges).toMatchObject([{ from: "constructor", to: "next", path: expect.not.stringContaining("NaN") }]);
});

test("a small graph opens whole", () => {
  const layout = layOut(chain(6));
  const viewport = openingViewport(layout, CANVAS, { x: 0, y: 0 });
  expect(layout.steps.filter((step) => isInView(step, viewport, CANVAS))).toHaveLength(6);
});

test("a large graph opens legibly on whichever step is in focus", () => {
  const layout = layOut(chain(64));
  for (const step of layout.steps) {
    const viewport = openingViewport(layout, CANVAS, step);
    expect(viewport.zoom).toBeGreaterThan(0.6);
    expect(isInView(step, viewport, CANVAS)).toBe(true);
  }
});

test("a restart goes round the steps that it passes, and moves none", () => {
  const { steps, edges } = layOut(chain(3).with(2, { id: "s2", needs: ["s1"], restart_from: "s0" }), "down");
  expect(steps).toEqual(layOut(chain(3), "down").steps);
  expect(edges.find(({ type }) => type === "restart")?.middle.x).toBeGreaterThan(NODE.width);
});

test("when steps move, the view moves with the chosen one", () => {
  const before = layOut(chain(30), "down");
  const after = layOut([{ id: "new", needs: [] }, { id: "s0", needs: ["new"] }, ...chain(30).slice(1)], "down");
  const viewport = { x: 10, y: -900, zoom: 0.5 };
  const heightOnScreen = ({ steps }: typeof before, { y, zoom }: typeof viewport) =>
    (steps.find(({ id }) => id === "s20")?.y ?? Number.NaN) * zoom + y;

  const steady = steadyViewport({ before, after, chosen: "s20" }, viewport, CANVAS);
  expect(heightOnScreen(after, steady)).toBeCloseTo(heightOnScreen(before, viewport));
  expect(steady.y).toBeLessThan(viewport.y);
});

test("an arrow key leads to the nearest step that way", () => {
  const { steps } = layOut(fan(4), "down");
  const moves = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"].map((key) => neighbourOf(steps, "s2", key));
  expect(moves).toEqual(["s0", undefined, "s1", "s3"]);
});
