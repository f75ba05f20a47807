import { send } from "./client";

/** Some `bytes` from offset `start` of a file that has `size` in all. */
export type Part = { bytes: Uint8Array; start: number; size: number };

/** Fetches one byte range, given as it follows "bytes=". */
export async function readRange(url: string, range: string): Promise<Part> {
  const response = await send(new Request(url, { headers: { Range: `bytes=${range}` }, cache: "no-store" }));
  const bytes = new Uint8Array(await response.arrayBuffer());
  // An empty file is sent whole, with no such header.
  const sent = /(\d+)-\d+\/(\d+)/.exec(response.headers.get("Content-Range") ?? "");
  return { bytes, start: Number(sent?.[1] ?? 0), size: Number(sent?.[2] ?? bytes.length) };
}
