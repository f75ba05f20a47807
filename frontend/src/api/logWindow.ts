import type { Part } from "./ranges";

/** The part of a log that the page holds: `bytes`, from offset `start` to the end as last seen. */
export type LogWindow = { start: number; bytes: Uint8Array };

/** Fetches one byte range of a log, given as it follows "bytes=". */
export type RangeReader = (range: string) => Promise<Part>;

export const WINDOW_BYTES = 1024 * 1024;
const MAX_BYTES = 3 * WINDOW_BYTES;

/** Brings a window up to date. One that would outgrow its limit starts again from the log's tail. */
export async function advance(held: LogWindow | undefined, read: RangeReader): Promise<LogWindow> {
  if (held && held.bytes.length > 0) {
    // Asking for the last known byte again keeps the range valid when nothing is new.
    const last = held.start + held.bytes.length - 1;
    const part = await read(`${last}-${held.start + MAX_BYTES - 1}`);
    if (part.size === last + 1) return held;
    if (part.size <= held.start + MAX_BYTES && part.start === last) {
      const bytes = new Uint8Array(held.bytes.length - 1 + part.bytes.length);
      bytes.set(held.bytes);
      bytes.set(part.bytes, held.bytes.length - 1);
      return { start: held.start, bytes };
    }
  }
  const { start, bytes } = await read(`-${WINDOW_BYTES}`);
  return { start, bytes };
}
