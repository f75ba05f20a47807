/**
 * Gathers items and hands them to `flush` in batches, one batch at a time, with `pauseMs` before each.
 * Unlike a debounce, a steady stream cannot hold a batch back; and what arrives during a flush gets the next one.
 */
export function coalesce<Item>(flush: (batch: Item[]) => Promise<void>, pauseMs: number): (item: Item) => void {
  const waiting: Item[] = [];
  let draining = false;

  async function drain() {
    draining = true;
    try {
      while (waiting.length > 0) {
        await new Promise((resolve) => setTimeout(resolve, pauseMs));
        await flush(waiting.splice(0));
      }
    } finally {
      draining = false;
    }
  }

  return (item) => {
    waiting.push(item);
    if (!draining) void drain();
  };
}
