import type { Transcript, TranscriptEntry } from "./types";

/** A transcript from its start, as far as it goes. */
export type Conversation = Pick<Transcript, "items" | "complete" | "usage">;

/** Adds what is new. A call is decided and begins without a new entry, so it is read again until it is over. */
export async function readOn(
  known: Conversation | undefined,
  readPage: (cursor: string) => Promise<Transcript>,
): Promise<Conversation> {
  const items = settledStart(known?.items ?? []);
  let page = await readPage(String(items.at(-1)?.id ?? ""));
  items.push(...page.items);
  while (page.next) {
    page = await readPage(page.next);
    items.push(...page.items);
  }
  return { items, complete: page.complete, usage: page.usage };
}

function settledStart(entries: TranscriptEntry[]): TranscriptEntry[] {
  const firstOpen = entries.findIndex(({ call }) => call && !call.finished_at);
  return entries.slice(0, firstOpen < 0 ? undefined : firstOpen);
}
