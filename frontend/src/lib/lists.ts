const conjunction = new Intl.ListFormat("en-GB");

/** "a, b and c", or "a, b, c and 7 more" beyond `most`. `total` counts those that are not among `names` too. */
export function listOf(names: string[], most: number, total = names.length): string {
  const named = names.slice(0, most);
  return conjunction.format(total > named.length ? [...named, `${total - named.length} more`] : named);
}

/** Gathers each run of neighbours that belong together. */
export function runsOf<Item>(items: Item[], together: (first: Item, next: Item) => boolean): [Item, ...Item[]][] {
  const runs: [Item, ...Item[]][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && together(run[0], item)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}
