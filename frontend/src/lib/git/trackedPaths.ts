/**
 * Reading the paths in a repository's index, as gitformat-index(5) describes it. isomorphic-git would do this, but it
 * refuses an index of version 4 or of a SHA-256 repository, and its build for browsers takes over 200 kB.
 */

const HEADER_BYTES = 12;
const STATUS_BYTES = 40;
const HAS_MORE_FLAGS = 0x4000;

export function trackedPaths(index: ArrayBuffer, config: string): Set<string> {
  const hashBytes = /objectformat\s*=\s*sha256/i.test(config) ? 32 : 20;
  const [view, bytes, decoder] = [new DataView(index), new Uint8Array(index), new TextDecoder()];
  const sharesPrefixes = view.getUint32(4) === 4;
  const paths = new Set<string>();
  let [at, path] = [HEADER_BYTES, [] as number[]];
  for (let left = view.getUint32(8); left > 0; left--) {
    const entry = at;
    at += STATUS_BYTES + hashBytes;
    at += view.getUint16(at) & HAS_MORE_FLAGS ? 4 : 2;
    let dropped = sharesPrefixes ? view.getUint8(at) & 0x7f : path.length;
    while (sharesPrefixes && view.getUint8(at++) & 0x80) dropped = ((dropped + 1) << 7) | (view.getUint8(at) & 0x7f);
    const end = bytes.indexOf(0, at);
    path = [...path.slice(0, path.length - dropped), ...bytes.subarray(at, end)];
    paths.add(decoder.decode(Uint8Array.from(path)));
    // Before version 4, NULs fill an entry up to a multiple of eight bytes.
    at = sharesPrefixes ? end + 1 : entry + ((end - entry + 8) & ~7);
  }
  return paths;
}
