import { expect, test } from "vitest";
import { listAfter, treeOf } from "./tree";

test("folders come first, and a chain of them is one row", () => {
  expect(treeOf(["a.toml", "x/y/b.md"])).toEqual([
    { name: "x/y", path: "x/y", children: [{ name: "b.md", path: "x/y/b.md" }] },
    { name: "a.toml", path: "a.toml" },
  ]);
});

test("the list of a flow's files follows them, and keeps what is yet to come", () => {
  expect(listAfter([], [], ["bin/deep/a.py", "b.txt"])).toEqual(["bin/", "b.txt"]);
  expect(listAfter(["./bin"], ["bin/a"], ["bin/a", "bin/b", "bin/.rc"])).toEqual(["./bin", "bin/.rc"]);
  expect(listAfter(["bin/", "later/"], ["bin/a"], ["binary/a"])).toEqual(["later/", "binary/"]);
});
