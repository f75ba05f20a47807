import type { Attempt, Item } from "@/api/types";

type Counts = NonNullable<Attempt["items"]>;

export function totalOf(counts: Counts): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

export function endedOf({ Succeeded = 0, Failed = 0, Cancelled = 0, Skipped = 0 }: Counts): number {
  return Succeeded + Failed + Cancelled + Skipped;
}

/** An item as people know it: a string needs no quotes. One that was cut short is no longer JSON. */
function nameOf({ item }: Pick<Item, "item">): string {
  try {
    return item.startsWith('"') ? JSON.parse(item) || item : item;
  } catch {
    return item;
  }
}

/** A short label for an item. Objects in one list share their keys, so only their values tell them apart. */
export function shortNameOf(each: Pick<Item, "item">): string {
  if (!each.item.startsWith("{")) return nameOf(each);
  const values = each.item.matchAll(/"(?:[^"\\]|\\.)*"(:)?|[^",{}[\]]+/g);
  return [...values].flatMap(([item, colon]) => (colon ? [] : nameOf({ item }))).join(", ") || each.item;
}
