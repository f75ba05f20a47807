export function foldersFirst<Entry extends { kind: string }>(entries: Entry[]): Entry[] {
  return entries.toSorted((a, b) => Number(b.kind === "folder") - Number(a.kind === "folder"));
}
