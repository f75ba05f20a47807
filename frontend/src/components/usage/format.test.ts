import { expect, test } from "vitest";
import { formatDollars } from "./format";

test("a cost below a cent does not round to nothing", () => {
  expect([1234.5, 0.1, 0.00304, 0.000012].map(formatDollars)).toEqual(["$1,234.50", "$0.10", "$0.003", "$0.000012"]);
});
