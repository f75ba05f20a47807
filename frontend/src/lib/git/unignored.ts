import { isIgnoredBy, type Rules, rulesIn } from "./ignoreRules";
import { trackedPaths } from "./trackedPaths";

/** Of a folder's files, by path, those that git does not ignore. Its `.git` is among them only if that is asked for. */
export async function unignored<F extends Blob>(
  files: Map<string, F>,
  withRepository: boolean,
): Promise<[string, F][]> {
  const textOf = async (path: string) => (await files.get(path)?.text()) ?? "";
  const index = files.get(".git/index");
  const tracked = index ? trackedPaths(await index.arrayBuffer(), await textOf(".git/config")) : new Set();
  // The rules in force in each folder, or null if it is ignored as a whole.
  const known = new Map<string, Rules[] | null>();
  const read = async (file: string, folder: string) => (files.has(file) ? [rulesIn(await textOf(file), folder)] : []);

  async function rulesOf(folder: string): Promise<Rules[] | null> {
    if (!known.has(folder)) {
      const above = folder ? await rulesOf(folderOf(folder)) : await read(".git/info/exclude", "");
      const isOut = !above || (folder !== "" && isIgnoredBy(above, folder));
      known.set(folder, isOut ? null : [...above, ...(await read(`${folder}.gitignore`, folder))]);
    }
    return known.get(folder) ?? null;
  }

  async function isKept(path: string): Promise<boolean> {
    if (/(^|\/)\.git(\/|$)/.test(path)) return withRepository && path.startsWith(".git/");
    const rules = await rulesOf(folderOf(path));
    return tracked.has(path) || (rules !== null && !isIgnoredBy(rules, path));
  }

  const kept: [string, F][] = [];
  for (const entry of files) if (await isKept(entry[0])) kept.push(entry);
  return kept;
}

function folderOf(path: string): string {
  return path.replace(/[^/]+\/?$/, "");
}
