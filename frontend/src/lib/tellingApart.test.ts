import { expect, test } from "vitest";
import { tellingApart } from "./tellingApart";

const refund = (glance: Record<string, string>, target = "Refund?") => ({
  flow: "refund",
  step: "ask",
  target,
  glance,
  labels: {},
});

test("a row shows only what differs from similar rows", () => {
  const one = refund({ order: "1", shop: "eu" });
  const other = { ...refund({ order: "1", shop: "us" }), flow: "another" };
  expect(tellingApart(one, [one, refund({ order: "2", shop: "eu" }), other])).toEqual([["order", "1"]]);
  expect(tellingApart(one, [one, other])).toEqual([]);
});

test("it does not repeat its question, unless another row asks the same", () => {
  const one = refund({ order: "17", amount: "5" }, "Refund order 17?");
  expect(tellingApart(one, [one, refund({ order: "18", amount: "6" }, "Refund order 18?")])).toEqual([["amount", "5"]]);
  expect(tellingApart(one, [one, refund({ order: "1", amount: "5" }, "Refund order 17?")])).toEqual([["order", "17"]]);
});
