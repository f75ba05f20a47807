import { expect, test } from "vitest";
import type { FormKind } from "@/api/editor";
import type { GraphNode } from "@/api/types";
import { adding, changingKind, newStepId, stepAt } from "./steps";

test("a step added between two takes over their link", () => {
  expect(adding("new", "agent", { after: "a", before: "b" }, [])).toEqual([
    { op: "add_step", step: { id: "new", kind: "agent", needs: ["a"] }, after: "a" },
    { op: "connect", from: "new", to: "b" },
    { op: "disconnect", from: "a", to: "b" },
  ]);
});

test("a new branch is written below the older ones", () => {
  const nodes = [
    { id: "a", needs: [] },
    { id: "b", needs: ["a"] },
    { id: "apart", needs: [] },
  ];
  expect(adding("new", "run", { after: "a" }, nodes)).toMatchObject([{ step: { needs: ["a"] }, after: "b" }]);
});

test("a copy's id counts on from the original's, and stays short enough", () => {
  expect(newStepId("build-2", ["build", "build-2"])).toBe("build-3");
  expect(newStepId("x".repeat(40), ["x".repeat(36)])).toHaveLength(38);
});

test("a new kind drops the fields that it lacks and keeps the rest", () => {
  const sleep = { kind: "sleep", fields: ["id", "kind", "when", "seconds"].map((name) => ({ name })) } as FormKind;
  const edits = changingKind("a", { id: "a", kind: "agent", when: "true", agent: "writer" }, sleep);
  expect(edits).toMatchObject([
    { path: ["kind"], value: "sleep" },
    { path: ["seconds"], value: 60 },
    { path: ["agent"], value: null },
  ]);
});

test("the cursor is in a step anywhere on its lines, and by column where steps share one", () => {
  const node = (id: string, line: number, column: number, end_line: number) =>
    ({ id, span: { line, column, end_line, end_column: 80 } }) as GraphNode;
  const nodes = [node("block", 2, 7, 4), node("left", 6, 3, 6), node("right", 6, 30, 6)];
  const found = [
    [1, 1],
    [2, 1],
    [4, 9],
    [6, 29],
    [6, 30],
  ].map(([line = 0, column = 0]) => stepAt(nodes, { line, column })?.id);
  expect(found).toEqual([undefined, "block", "block", "left", "right"]);
});
