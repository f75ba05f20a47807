import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { coalesce } from "./coalesce";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function recorder(flushMs: number) {
  const batches: number[][] = [];
  const add = coalesce<number>(async (batch) => {
    batches.push(batch);
    await new Promise((resolve) => setTimeout(resolve, flushMs));
  }, 50);
  return { batches, add };
}

test("a burst is one batch", async () => {
  const { batches, add } = recorder(0);
  for (const item of [1, 2, 3]) add(item);
  await vi.runAllTimersAsync();
  expect(batches).toEqual([[1, 2, 3]]);
});

test("a steady stream is flushed while it lasts, and its last item is not lost", async () => {
  const { batches, add } = recorder(200);
  const items = Array.from({ length: 100 }, (_, index) => index);
  for (const item of items) {
    add(item);
    await vi.advanceTimersByTimeAsync(10);
  }
  expect(batches).toHaveLength(4);

  await vi.runAllTimersAsync();
  expect(batches.flat()).toEqual(items);
});
