import { expect, test } from "vitest";
import { comparisonOf, conditionOf } from "./comparison";

test.each(["", "inputs.tier == 'gold'", "steps.dry-run.outputs.n >= -1.5", "contains(inputs.note, 'it''s')"])(
  "%j is written back as it was read",
  (condition) => {
    const comparison = comparisonOf(condition);
    expect(comparison && conditionOf(comparison)).toBe(condition);
  },
);

test("braces around a whole condition make no difference", () => {
  expect(comparisonOf(`\${{ inputs.a != 'b' }}`)).toEqual({ name: "inputs.a", relation: "!=", value: "b" });
});

test.each(["inputs.a", "inputs.a == inputs.b", "inputs.a == 'x' || inputs.b == 'y'", "inputs.a == null"])(
  "%j is more than a comparison",
  (condition) => {
    expect(comparisonOf(condition)).toBeUndefined();
  },
);
