import { expect, test } from "vitest";
import { causeOf, echoesStep, explain } from "./explain";
import { ran, sketch } from "./sketches";

test("a pending step names only the needs that have not ended", () => {
  const { execution, node } = sketch({
    a: { attempts: [ran(0, 0, 1)] },
    b: { attempts: [ran(0, 0, null, "Running")] },
    c: {},
    last: { needs: ["a", "b", "c"] },
  });
  expect(explain(execution, node("last"))).toBe("Starts after b and c.");
});

test("it looks past its needs to an approval that is asked again", () => {
  const { execution, node } = sketch({
    ask: { state: "Waiting" },
    kept: { needs: ["ask"], state: "Succeeded" },
    retried: { needs: ["kept"] },
  });
  expect(explain(execution, node("retried"))).toBe("Starts after ask.");
});

test("a step whose attempt no worker has taken is queued", () => {
  const { execution, node } = sketch({ a: { state: "Running", attempts: [ran(0, null, null, "Pending")] } });
  expect(explain(execution, node("a"))).toMatch(/^Queued/);
});

test("of several failures, the cause is the one that came first", () => {
  const { execution } = sketch({
    late: { attempts: [ran(0, 0, 20, "Failed")] },
    early: { attempts: [ran(0, 0, 10, "Failed")] },
  });
  expect(causeOf({ ...execution, status: { ...execution.status, state: "Failed" } })?.id).toBe("early");
});

test("an execution's reason echoes only the step that it is about", () => {
  const { execution } = sketch({ test: { attempts: [ran(0, 0, 10, "Failed")] }, ship: {} });
  const failed = (reason: string) => ({
    ...execution,
    status: { ...execution.status, state: "Failed" as const, reason },
  });
  expect(["test", "ship", undefined].map((id) => echoesStep(failed("Step 'test' failed."), id))).toEqual([
    true,
    false,
    false,
  ]);
  expect(echoesStep(failed("It timed out."), "test")).toBe(false);
});
