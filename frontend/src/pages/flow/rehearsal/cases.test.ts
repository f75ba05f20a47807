import { expect, test } from "vitest";
import type { CaseForm } from "@/api/rehearsals";
import { missingInputs, NO_CASE, written } from "./cases";

const input = (name: string, more = {}) => ({
  name,
  description: "",
  required: false,
  default: null,
  choices: [],
  type: "text" as const,
  min: null,
  max: null,
  pattern: null,
  ...more,
});
const plain = {
  outputs: [],
  fields: [],
  takes_json: false,
  calls_flow: false,
  fans_out: false,
  reads_list: false,
  most_attempts: null,
};
const FORM: CaseForm = {
  name: "ship",
  vars: [],
  inputs: [input("version", { required: true }), input("channel", { default: "beta", choices: ["beta", "stable"] })],
  steps: [
    { ...plain, step: "constructor", results: ["succeed", "fail"], outputs: [input("size")] },
    { ...plain, step: "ask", results: ["approve", "deny"] },
  ],
};

test("an untouched case gives only what must be given", () => {
  expect(written(NO_CASE, FORM)).toEqual({ inputs: { version: "example" }, steps: {} });
});

test("what the draft or the result no longer uses is left out", () => {
  const values = { size: "3", gone: "1" };
  const typed = {
    inputs: { version: "2", channel: "alpha", gone: "1" },
    steps: {
      constructor: [{ result: "fail", values }, { values }],
      ask: [{ result: "request_changes", seconds: "60" }],
      gone: [{ result: "fail" }],
    },
  };
  expect(written(typed, FORM)).toEqual({
    inputs: { version: "2" },
    steps: { constructor: [{ result: "fail" }, { outputs: { size: "3" } }], ask: { seconds: 60 } },
  });
});

test("a sample has a length that fits, and a value with a pattern is asked for", () => {
  const limits = { long: { min: "9" }, short: { max: "2" }, order: { pattern: "A-[0-9]+" } };
  const form = {
    ...FORM,
    inputs: Object.entries(limits).map(([name, own]) => input(name, { ...own, required: true })),
  };
  expect(written(NO_CASE, form).inputs).toEqual({ long: "examplexx", short: "ex" });
  expect(missingInputs(NO_CASE, form)).toEqual(["order"]);
  expect(missingInputs({ inputs: { order: "A-1" }, steps: {} }, form)).toEqual([]);
});
