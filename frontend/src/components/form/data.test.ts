import { expect, test } from "vitest";
import { foreseen, freeName, valueAt } from "./data";

test("a form sees the edits that still wait, and only those of its own step", () => {
  const step = { needs: ["a"], template: { command: "ls", args: ["x", "y"] }, when: "true" };
  expect(
    foreseen(step, "mine", [
      { op: "set", id: "mine", path: ["template", "args", 0], value: null },
      { op: "set", id: "mine", path: ["template", "command", 1], value: "-l" },
      { op: "set", id: "mine", path: ["retry", "max"], value: 0 },
      { op: "set", id: "mine", path: ["when"], value: null },
      { op: "set", id: "other", path: ["description"], value: "no" },
      { op: "set", path: ["spec", "drive"], value: "no" },
      { op: "connect", from: "b", to: "mine" },
    ]),
  ).toEqual({ needs: ["a", "b"], template: { command: ["ls", "-l"], args: ["y"] }, retry: { max: 0 } });
});

test("a path through a value of the wrong shape finds nothing", () => {
  expect(valueAt({ retry: "3" }, ["retry", "max"])).toBeUndefined();
  expect(valueAt({ env: {} }, ["env", "constructor"])).toBeUndefined();
});

test("a taken name gets the first free number", () => {
  expect([freeName("run", [], "-"), freeName("run", ["run", "run-2"], "-")]).toEqual(["run", "run-3"]);
});
