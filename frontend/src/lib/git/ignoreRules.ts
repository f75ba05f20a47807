import ignore, { type Ignore } from "ignore";

/** What one file of gitignore(5) patterns says of a path. The path of a folder ends in a slash. */
export type Rules = (path: string) => { ignored: boolean; unignored: boolean };

/** The rules of a file in `folder`, which is empty or ends in a slash. They are for paths from the tree's top. */
export function rulesIn(text: string, folder: string): Rules {
  const byDepth: Ignore[] = [];
  return (path) => {
    const inside = path.slice(folder.length);
    const depth = inside.slice(0, -1).split("/").length - 1;
    byDepth[depth] ??= ignore({ ignoreCase: false, allowRelativePaths: true }).add(text).add(keepingParents(depth));
    return byDepth[depth].test(inside);
  };
}

/** For a path whose folder is not ignored. The innermost file that speaks of it decides. */
export function isIgnoredBy(outermostFirst: Rules[], path: string): boolean {
  const matches = outermostFirst.map((rules) => rules(path));
  return matches.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

/** The library would ignore all below a folder that a file names, even where a file further in takes that back. */
function keepingParents(depth: number): string[] {
  return Array.from({ length: depth }, (_, above) => `!/*/${"*/".repeat(above)}`);
}
