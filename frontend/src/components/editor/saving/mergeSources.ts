import { type BundleFile, isToml, pack, unpack } from "@/api/bundles";
import { type Clash, merge, resolve, type Side } from "./merge";

type Sides = ReadonlyMap<Clash, Side>;

type SourceMerge = {
  clashes: { path: string; clash: Clash }[];
  /** The merged source, or undefined while a clash has no side chosen. */
  resolve: (sides: Sides) => string | undefined;
};

/** Merges file by file. Null if one side is YAML and the other TOML. */
export function mergeSources(baseSource: string, theirSource: string, mySource: string): SourceMerge | null {
  if (isToml(theirSource) !== isToml(mySource)) return null;
  const [base, theirs, mine] = [unpack(baseSource), unpack(theirSource), unpack(mySource)];
  const merges = [...new Set([...theirs.files.keys(), ...mine.files.keys()])].flatMap((path) => {
    const merged = mergeFile(base.files.get(path), theirs.files.get(path), mine.files.get(path));
    return merged ? { path, ...merged } : [];
  });

  return {
    clashes: merges.flatMap(({ path, parts }) =>
      parts.flatMap((clash) => (typeof clash === "string" ? [] : { path, clash })),
    ),
    resolve(sides) {
      const files = new Map<string, BundleFile>();
      for (const { path, file, parts } of merges) {
        const content = resolve(parts, sides);
        if (content === undefined) return undefined;
        files.set(path, { ...file, content });
      }
      return pack({
        entry: changedOne(base.entry, theirs.entry, mine.entry),
        root: changedOne(base.root, theirs.root, mine.root),
        files,
      });
    },
  };
}

/** A file that one side deleted stays if the other changed it. Of a binary file that both changed, mine stays. */
function mergeFile(base: BundleFile | undefined, theirs: BundleFile | undefined, mine: BundleFile | undefined) {
  if (!theirs || !mine) {
    const file = theirs ?? mine;
    return file && file.content !== base?.content ? { file, parts: [file.content] } : undefined;
  }
  const executable = changedOne(base?.executable, theirs.executable, mine.executable);
  const file = { ...(mine.content === base?.content ? theirs : mine), executable };
  const isText = !theirs.binary && !mine.binary;
  return { file, parts: isText ? merge(base?.content ?? "", theirs.content, mine.content) : [file.content] };
}

function changedOne<Value>(base: Value | undefined, theirs: Value, mine: Value): Value {
  return mine === base ? theirs : mine;
}
