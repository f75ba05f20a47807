import { expect, test } from "vitest";
import { inRunOrder, stepsAfter, stepsBefore, whyNotConnect } from "./steps";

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

test("a connection is refused if it would close a cycle or is there already", () => {
  expect(whyNotConnect(nodes, "publish", "build")).toBe("This would make a cycle");
  expect(whyNotConnect(nodes, "build", "check")).toBe("Already connected");
  expect(whyNotConnect(nodes, "build", "publish")).toBeNull();
});
