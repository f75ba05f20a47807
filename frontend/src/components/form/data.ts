/** A document as plain data. It is as typed, so any value may have any shape. */
import type { Edit, Path } from "@/api/editor";

export type Data = Record<string, unknown>;

export function isMap(value: unknown): value is Data {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function mapOf(value: unknown): Data {
  return isMap(value) ? value : {};
}

/** A single value stands for a list of one. */
export function itemsOf(value: unknown): unknown[] {
  return value === undefined || value === null ? [] : Array.isArray(value) ? value : [value];
}

export function textFor(value: unknown): string {
  return value === undefined || value === null ? "" : typeof value === "object" ? JSON.stringify(value) : String(value);
}

export function valueAt(data: unknown, path: Path): unknown {
  return path.reduce<unknown>((held, key) => {
    if (typeof key === "number") return itemsOf(held)[key];
    return Object.hasOwn(mapOf(held), key) ? mapOf(held)[key] : undefined;
  }, data);
}

function withValue(data: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = withValue(valueAt(data, [key]), rest, value);
  if (typeof key === "number") return itemsOf(data).toSpliced(key, 1, ...(inner === null ? [] : [inner]));
  return Object.fromEntries(Object.entries({ ...mapOf(data), [key]: inner }).filter(([, held]) => held !== null));
}

/** What the step `id`, or the document, will hold once the edits are made. A form shows that without waiting. */
export function foreseen(data: unknown, id: string | null, edits: Edit[]): unknown {
  return edits.reduce((held, edit) => {
    if (edit.op === "set") return (edit.id ?? null) === id ? withValue(held, edit.path, edit.value) : held;
    if (edit.op !== "connect" || edit.to !== id) return held;
    return withValue(held, ["needs"], [...new Set([...itemsOf(valueAt(held, ["needs"])), edit.from])]);
  }, data);
}

export function startsWith(path: Path, start: Path): boolean {
  return start.every((key, index) => path[index] === key);
}

export function freeName(stem: string, taken: string[], joint: string): string {
  let name = stem;
  for (let n = 2; taken.includes(name); n++) name = `${stem}${joint}${n}`;
  return name;
}
