import { expect, test } from "vitest";
import { argumentsOf, gistOf } from "./callArguments";

test("strings are unescaped, and nothing in one passes for another argument", () => {
  const given = { command: 'echo a,\n  "path": "b"\n}', 'odd": ': "\u202e", nested: { list: [1] } };
  expect(argumentsOf(JSON.stringify(given, null, 2))).toEqual({
    ...given,
    nested: JSON.stringify(given.nested, null, 2),
  });
});

test("a long number keeps its digits", () => {
  expect(argumentsOf('{\n  "id": 12345678901234567891\n}')).toEqual({ id: "12345678901234567891" });
});

test("the gist is one line of names and values", () => {
  expect(gistOf(JSON.stringify({ path: "a.txt", content: "one\ntwo" }, null, 2))).toBe("path: a.txt, content: one two");
  expect(gistOf("{}")).toBe("");
});
