import { expect, test } from "vitest";
import { ran, sketch } from "../sketches";
import { criticalPath } from "./criticalPath";

const pathOf = (steps: Parameters<typeof sketch>[0]) =>
  criticalPath(sketch(steps).execution).map(({ step, attempt }) => `${step}${attempt}`);

test("it takes the slower branch, and no unrelated step that happened to end later", () => {
  const path = pathOf({
    fast: { attempts: [ran(0, 0, 10)] },
    slow: { attempts: [ran(0, 0, 10, "Failed"), ran(20, 20, 30)] },
    unrelated: { attempts: [ran(0, 0, 31)] },
    join: { needs: ["fast", "slow"], attempts: [ran(32, 32, 40)] },
  });
  expect(path).toEqual(["slow1", "slow2", "join1"]);
});

test("it passes through a skipped step, and ends at what still runs", () => {
  const path = pathOf({
    first: { attempts: [ran(0, 0, 10)] },
    skipped: { needs: ["first"], state: "Skipped" },
    open: { needs: ["skipped"], attempts: [ran(10, 10, null, "Running")] },
    side: { attempts: [ran(0, 0, 99)] },
  });
  expect(path).toEqual(["first1", "open1"]);
});

test("it follows a request for changes back to the next round", () => {
  const path = pathOf({
    draft: { attempts: [ran(0, 0, 10), ran(50, 50, 60)] },
    ask: {
      needs: ["draft"],
      restart_from: "draft",
      attempts: [{ ...ran(10, 10, 50), sent_back: true }, ran(60, 60, 90)],
    },
  });
  expect(path).toEqual(["draft1", "ask1", "draft2", "ask2"]);
});

test("it ends at the step that failed, not at those that were stopped with it", () => {
  const path = pathOf({
    broken: { attempts: [ran(0, 0, 10, "Failed")] },
    stopped: { attempts: [ran(0, 0, 10, "Cancelled")] },
  });
  expect(path).toEqual(["broken1"]);
});

test("steps that take no time are each passed once", () => {
  expect(pathOf({ b: { needs: ["a"], attempts: [ran(5, 5, 5)] }, a: { attempts: [ran(5, 5, 5)] } })).toEqual([
    "a1",
    "b1",
  ]);
});
