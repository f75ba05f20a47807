import { expect, test } from "vitest";
import type { State } from "@/api/types";
import { stepToRetry } from "./attempts";
import { sketch } from "./sketches";

const STOPPED = { deploy: { state: "Cancelled" as const, needs: ["build"] }, build: { state: "Cancelled" as const } };
const FAILED = { lint: { state: "Failed" as const }, test: { state: "Failed" as const } };

function offered(steps: Parameters<typeof sketch>[0], cause: string | null, state: State = "Failed") {
  const { execution } = sketch(steps);
  return stepToRetry({ ...execution, status: { ...execution.status, state }, cause })?.id;
}

test("a retry starts from the cause of the failure", () => {
  expect(offered({ ...STOPPED, ...FAILED }, "test")).toBe("test");
});

test("after a timeout, it starts from a step that failed, or else from the first that was stopped", () => {
  expect(offered({ ...STOPPED, ...FAILED }, null)).toBe("lint");
  expect(offered(STOPPED, null)).toBe("build");
});

test("only a failed execution is offered one", () => {
  expect(offered(STOPPED, null, "Cancelled")).toBeUndefined();
});
