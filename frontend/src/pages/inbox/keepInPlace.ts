type Named = { name: string };

/** The new list, with the open item still at its old place if it has dropped out, as a decided request does. */
export function keepInPlace<Item extends Named>(shown: Item[], fresh: Item[], open: string | undefined): Item[] {
  const index = shown.findIndex(({ name }) => name === open);
  const kept = shown[index];
  if (!kept || fresh.some(({ name }) => name === open)) return fresh;
  // The request's place is found from its neighbours, since others above it may have left the list too.
  const above = new Set(shown.slice(0, index).map(({ name }) => name));
  return fresh.toSpliced(fresh.findLastIndex(({ name }) => above.has(name)) + 1, 0, kept);
}
