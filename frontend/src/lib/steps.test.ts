import { expect, test } from "vitest";
import { inRunOrder, stepsAfter, stepsBefore } from "./steps";

const nodes = [
  { id: "announce", needs: ["publish"] },
  { id: "publish", needs: ["ask", "docs"] },
  { id: "ask", needs: ["check"] },
  { id: "check", needs: ["build"] },
  { id: "build", needs: [] },
  { id: "docs", needs: [] },
];

const ids = (found: { id: string }[]) => found.map(({ id }) => id);

test("steps come after their needs, wherever they were written", () => {
  expect(ids(inRunOrder(nodes))).toEqual(["build", "check", "ask", "docs", "publish", "announce"]);
});

test("a side branch is neither before nor after", () => {
  expect(ids(stepsBefore(nodes, "ask"))).toEqual(["build", "check"]);
  expect(ids(stepsAfter(nodes, "ask"))).toEqual(["publish", "announce"]);
});

test("a cycle and a missing need, as in a half-typed flow, end the walk", () => {
  const broken = [
    { id: "a", needs: ["b", "gone"] },
    { id: "b", needs: ["a"] },
  ];
  expect(ids(inRunOrder(broken))).toEqual(["b", "a"]);
});
