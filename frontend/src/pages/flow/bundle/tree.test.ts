import { expect, test } from "vitest";
import { treeOf } from "./tree";

test("folders come first, and a chain of them is one row", () => {
  expect(treeOf(["a.toml", "x/y/b.md"])).toEqual([
    { name: "x/y", path: "x/y", children: [{ name: "b.md", path: "x/y/b.md" }] },
    { name: "a.toml", path: "a.toml" },
  ]);
});
