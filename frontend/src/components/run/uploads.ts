import type { PendingUpload } from "@/api/artifacts";
import { folderName, type PackedFile, pathInFolder, readPicked, zipOf } from "@/lib/folders";
import { unignored } from "@/lib/git/unignored";

const MAX_UPLOAD_BYTES = 2 * 1024 ** 3;
// A folder is packed in the tab's memory, into a zip without the 64-bit extension.
const MAX_FOLDER = { bytes: 512 * 1024 ** 2, files: 65_535 };

/** A file as itself or, if it is an archive, as the directory that it holds. */
export function fileUpload(kind: PendingUpload["kind"], file: File): PendingUpload {
  function content() {
    if (file.size > MAX_UPLOAD_BYTES) throw new Error("It is over the limit of 2 GiB.");
    return file;
  }
  return { kind, name: file.name, content };
}

/** As at the command line, what git ignores stays here, since that is where keys and installed packages lie. */
export function folderUpload(picked: File[], withRepository: boolean): PendingUpload {
  async function content() {
    const files = await unignored(new Map(picked.map((file) => [pathInFolder(file), file])), withRepository);
    if (files.length === 0)
      throw new Error("git ignores all that is in it. Make a zip or a tar of it, and choose that.");
    if (files.length > MAX_FOLDER.files || files.reduce((sum, [, { size }]) => sum + size, 0) > MAX_FOLDER.bytes) {
      throw new Error("A browser packs at most 512 MiB in 65,535 files. Make a zip or a tar of it, and choose that.");
    }
    const read = new Map<string, PackedFile>();
    for (const [path, file] of files) read.set(path, await readPicked(file));
    return zipOf(read);
  }
  return { kind: "directory", name: folderName(picked), content };
}
