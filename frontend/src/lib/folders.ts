/** Folders that a person picks or downloads. */

export type PackedFile = { bytes: Uint8Array; executable: boolean };

const UNIX = 3;
const MODES = { plain: 0o100644, executable: 0o100755 };

/** The name of the folder that was picked. */
export function folderName([first]: File[]): string {
  return first?.webkitRelativePath.split("/")[0] ?? "";
}

export function pathInFolder(file: File): string {
  return file.webkitRelativePath.replace(/^[^/]*\//, "");
}

/** A browser does not tell a file's mode, so scripts and Linux programs are known by their first bytes. */
export async function readPicked(file: File): Promise<PackedFile> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const start = String.fromCharCode(...bytes.subarray(0, 4));
  return { bytes, executable: start.startsWith("#!") || start === "\x7fELF" };
}

export async function zipOf(files: Iterable<[string, PackedFile]>): Promise<Blob> {
  const { Zip, ZipPassThrough } = await import("fflate");
  const parts: BlobPart[] = [];
  const zip = new Zip((error, part) => {
    if (error) throw error;
    parts.push(part as Uint8Array<ArrayBuffer>);
  });
  for (const [path, { bytes, executable }] of files) {
    const entry = new ZipPassThrough(path);
    entry.os = UNIX;
    entry.attrs = MODES[executable ? "executable" : "plain"] << 16;
    zip.add(entry);
    entry.push(bytes, true);
  }
  zip.end();
  return new Blob(parts);
}
