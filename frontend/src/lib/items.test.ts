import { expect, test } from "vitest";
import { shortNameOf } from "./items";

test.each([
  ['"north"', "north"],
  ['{"name":"west, \\"a\\":b","amount":1.10,"tags":["x"]}', 'west, "a":b, 1.10, x'],
  ['{"name":"north","notes":"cut sho', "north, cut sho"],
  ["{}", "{}"],
])("%s is known by its values", (item, name) => {
  expect(shortNameOf({ item })).toBe(name);
});
