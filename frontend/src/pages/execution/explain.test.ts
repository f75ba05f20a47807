import { expect, test } from "vitest";
import { explain } from "./explain";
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
