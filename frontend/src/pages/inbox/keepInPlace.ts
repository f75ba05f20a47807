type Named = { name: string };

/** The new list, with the open item still at its old place if it has dropped out, as a decided request does. */
export function keepInPlace<Item extends Named>(shown: Item[], fresh: Item[], open: string | undefined): Item[] {
  const index = shown.findIndex(({ name }) => name === open);
  const kept = shown[index];
  return !kept || fresh.some(({ name }) => name === open) ? fresh : fresh.toSpliced(index, 0, kept);
}
