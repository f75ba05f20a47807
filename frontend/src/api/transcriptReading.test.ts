import { expect, test } from "vitest";
import { readOn } from "./transcriptReading";
import type { Transcript, TranscriptEntry } from "./types";

const said = (id: number) => ({ id, call: null }) as TranscriptEntry;
const called = (id: number, state: string) => ({ id, call: { state, finished_at: null } }) as TranscriptEntry;

/** Gives two entries a page. */
function serving(entries: TranscriptEntry[], cursors: string[] = []) {
  return async (cursor: string) => {
    cursors.push(cursor);
    const rest = entries.filter(({ id }) => id > Number(cursor));
    return { items: rest.slice(0, 2), next: rest.length > 2 ? String(rest[1]?.id) : null } as Transcript;
  };
}

test("every page is read, and later only what is new", async () => {
  const known = await readOn(undefined, serving([1, 2, 3].map(said)));
  const cursors: string[] = [];
  const { items } = await readOn(known, serving([1, 2, 3, 4].map(said), cursors));
  expect(items.map(({ id }) => id)).toEqual([1, 2, 3, 4]);
  expect(cursors).toEqual(["3"]);
});

test("a call that is not over is read again", async () => {
  const known = await readOn(undefined, serving([said(1), called(2, "Pending")]));
  const { items } = await readOn(known, serving([said(1), called(2, "Running")]));
  expect(items.map(({ call }) => call?.state)).toEqual([undefined, "Running"]);
});
