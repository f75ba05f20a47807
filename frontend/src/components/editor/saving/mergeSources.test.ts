import { expect, test } from "vitest";
import { pack, textFile } from "@/api/bundles";
import { mergeSources } from "./mergeSources";

function bundle(files: Record<string, string>) {
  const all = Object.entries(files).map(([path, text]) => [path, textFile(text)] as const);
  return pack({ entry: "flow.toml", root: null, files: new Map(all) });
}

test("additions, deletions and edits of both sides are kept, and an edit outlives a deletion", () => {
  const base = bundle({ "flow.toml": "a\nb\nc\n", gone: "1", wanted: "1" });
  const theirs = bundle({ "flow.toml": "A\nb\nc\n", added: "2" });
  const mine = bundle({ "flow.toml": "a\nb\nC\n", gone: "1", wanted: "2" });
  expect(mergeSources(base, theirs, mine)?.resolve(new Map())).toBe(
    bundle({ "flow.toml": "A\nb\nC\n", added: "2", wanted: "2" }),
  );
});

test("a clash names its file and waits for a choice", () => {
  const merging = mergeSources(bundle({ "a.md": "1\n" }), bundle({ "a.md": "2\n" }), bundle({ "a.md": "3\n" }));
  expect(merging?.clashes.map(({ path }) => path)).toEqual(["a.md"]);
  expect(merging?.resolve(new Map())).toBeUndefined();
  const sides = new Map(merging?.clashes.map(({ clash }) => [clash, "theirs" as const]));
  expect(merging?.resolve(sides)).toBe(bundle({ "a.md": "2\n" }));
});

test("YAML and TOML do not merge", () => {
  expect(mergeSources("", "kind: Flow", bundle({ "flow.toml": "" }))).toBeNull();
});
