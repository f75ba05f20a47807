import { expect, test } from "vitest";
import type { State } from "@/api/types";
import { stepToRetry } from "./attempts";
import { sketch } from "./sketches";

function offered(state: State, cause: string | null) {
  const { execution } = sketch({
    kept: { state: "Succeeded" },
    stopped: { state: "Cancelled" },
    bad: { state: "Failed" },
  });
  return stepToRetry({ ...execution, status: { ...execution.status, state }, cause })?.id;
}

test("a retry starts from the cause of the failure", () => {
  expect(offered("Failed", "bad")).toBe("bad");
});

test("after a timeout, it starts from what was stopped", () => {
  expect(offered("Failed", null)).toBe("stopped");
});

test("only a failed execution is offered one", () => {
  expect(offered("Cancelled", null)).toBeUndefined();
});
