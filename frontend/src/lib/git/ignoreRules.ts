/** The patterns of gitignore(5). */

export type Rule = { pattern: RegExp; keeps: boolean };

const TOKEN = /(?<=^|\/)\*\*\/|(?<=^|\/)\*\*$|\*+|\[[!^]?\]?(?:\\.|[^\]\\])*\]|\\.|./gsu;

/** The rules of a file in `folder`, which is empty or ends in a slash. They are for paths from the tree's top. */
export function rulesIn(text: string, folder: string): Rule[] {
  return text.split(/\r?\n/).flatMap((line) => {
    const keeps = line.startsWith("!");
    const written = line.slice(Number(keeps)).replace(/(?<![\\]) +$/, "");
    const glob = written.replace(/\/$/, "");
    if (!glob || line.startsWith("#")) return [];
    const above = glob.includes("/") ? "" : "(?:.*/)?";
    const names = glob.replace(/^\//, "").replace(TOKEN, translated);
    try {
      return [
        { pattern: new RegExp(`^${escaped(folder)}${above}${names}${glob === written ? "/?" : "/"}$`, "su"), keeps },
      ];
    } catch {
      // A range that runs backwards.
      return [];
    }
  });
}

/** A folder's path ends in a slash. The last rule that matches decides. */
export function isIgnoredBy(rules: Rule[], path: string): boolean {
  return rules.findLast(({ pattern }) => pattern.test(path))?.keeps === false;
}

function translated(token: string, offset: number, glob: string): string {
  if (token === "**/") return "(?:.*/)?";
  const isWholeName = /^\/?$/.test(glob.charAt(offset - 1)) && /^\/?$/.test(glob.charAt(offset + token.length));
  if (token === "**" && isWholeName) return ".*[^/]";
  if (token.startsWith("*")) return isWholeName ? "[^/]+" : "[^/]*";
  if (token === "?") return "[^/]";
  const [, negated, members] = /^\[([!^]?)(.+)\]$/su.exec(token) ?? [];
  if (members) return `(?!/)[${negated && "^"}${escaped(members.replace(/\\(.)/gsu, "$1"))}]`;
  return escaped(token.replace(/^\\(?=.)/su, ""));
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
