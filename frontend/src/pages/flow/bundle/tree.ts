export type Branch = { name: string; path: string; children?: Branch[] };

/** Paths as a tree, folders first. A folder that holds only another is joined with it, since packages lie deep. */
export function treeOf(paths: string[], prefix = ""): Branch[] {
  const inside = paths.filter((path) => path.startsWith(prefix));
  const names = [...new Set(inside.map((path) => path.slice(prefix.length).replace(/\/.*/s, "")))];
  return names
    .map((name): Branch => {
      const path = prefix + name;
      if (inside.includes(path)) return { name, path };
      const children = treeOf(inside, `${path}/`);
      const [only] = children;
      return children.length === 1 && only?.children
        ? { ...only, name: `${name}/${only.name}` }
        : { name, path, children };
    })
    .sort((a, b) => Number(!a.children) - Number(!b.children) || a.name.localeCompare(b.name));
}

/** A YAML flow's `spec.files` once its files have changed: a new one is listed, and what was emptied no longer is. */
export function listAfter(listed: string[], before: string[], after: string[]): string[] {
  const holds = (item: string, path: string) => `${path}/`.startsWith(`${item.replace(/^\.\/|\/$/g, "")}/`);
  const holdsAny = (item: string, paths: string[]) => paths.some((path) => holds(item, path));
  const kept = listed.filter((item) => holdsAny(item, after) || !holdsAny(item, before));
  // A listed folder goes without its hidden files, so one of those is listed by itself.
  const isHidden = (path: string) => /(^|\/)\./.test(path);
  const added = after
    .filter((path) => !before.includes(path) && (isHidden(path) || !kept.some((item) => holds(item, path))))
    .map((path) => (isHidden(path) ? path : path.replace(/\/.*/s, "/")));
  return [...new Set([...kept, ...added])];
}
