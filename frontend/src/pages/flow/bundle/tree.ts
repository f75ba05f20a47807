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
