import { expect, test } from "vitest";
import { restartsOf } from "../attempts";
import { ran, sketch, timeAt } from "../sketches";
import { barsOf } from "./bars";

function stretches({ execution, node }: ReturnType<typeof sketch>, id: string) {
  return barsOf(execution, node(id)).map(({ phase, from, to }) => `${phase} ${from}-${to}`);
}

test("an attempt is queued, runs, and backs off until the next", () => {
  const flow = sketch({ a: { state: "Running", attempts: [{ ...ran(0, 5, 20, "Failed"), backs_off: true }] } });
  expect(stretches(flow, "a")).toEqual(["queued 0-5", "running 5-20", "backoff 20-Infinity"]);
});

test("the wait for a person's retry is no backoff", () => {
  const attempts = [
    { ...ran(0, 0, 10, "Failed"), backs_off: true },
    ran(1010, 1010, 1020, "Failed"),
    ran(9000, 9000, 9010),
  ];
  expect(stretches(sketch({ a: { attempts } }), "a")).toEqual([
    "running 0-10",
    "backoff 10-1010",
    "running 1010-1020",
    "running 9000-9010",
  ]);
});

test("an attempt that is cancelled in the queue never runs", () => {
  expect(stretches(sketch({ a: { attempts: [ran(0, null, 7, "Cancelled")] } }), "a")).toEqual(["queued 0-7"]);
});

test.each([
  [90, 99, ["running 0-10", "person 10-90", "running 90-99"]],
  [null, null, ["running 0-10", "person 10-Infinity"]],
  [90, 90, ["running 0-10", "person 10-90"]],
])("an agent does not run while its tool call waits, until %s", (decided, finished, expected) => {
  const pauses = [{ began_at: new Date(10).toISOString(), ended_at: timeAt(decided) }];
  expect(stretches(sketch({ a: { attempts: [{ ...ran(0, 0, finished), pauses }] } }), "a")).toEqual(expected);
});

test("a request that sent the work back differs from one that approved it, and begins a round", () => {
  const { execution, node } = sketch({
    draft: { attempts: [ran(0, 0, 10), ran(50, 50, 60)] },
    ask: {
      kind: "approval",
      needs: ["draft"],
      restart_from: "draft",
      attempts: [{ ...ran(10, 10, 50), sent_back: true }, ran(60, 60, 90)],
    },
  });
  expect(barsOf(execution, node("ask")).map(({ outcome }) => outcome)).toEqual(["ChangesRequested", "Succeeded"]);
  expect(restartsOf(execution)).toEqual([50]);
});
