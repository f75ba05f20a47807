/** A bundle from a folder, and back to one. */
import { type Bundle, type BundleFile, textFile } from "@/api/bundles";
import type { ProjectLayout } from "@/api/editor";
import { folderName, type PackedFile, pathInFolder, readPicked, zipOf } from "@/lib/folders";

/** Of a whole repository it takes only what a flow may need: flows, agents, packages, and the files that flows name. */
export async function readProject(picked: File[], layout: ProjectLayout): Promise<Bundle> {
  const isSkipped = (path: string) => layout.skipped_folders.some((folder) => `/${path}`.includes(`/${folder}/`));
  const isKept = (path: string) => layout.kept_folders.some((folder) => path.startsWith(`${folder}/`));
  const all = new Map(picked.map((file) => [pathInFolder(file), file] as const).filter(([path]) => !isSkipped(path)));
  const flows = new Map<string, string>();
  const agents = new Set<string>();
  for (const [path, file] of all) {
    const text = /\.(toml|ya?ml)$/.test(path) && file.size <= layout.max_bytes ? await file.text() : "";
    if (path.endsWith(".toml")) {
      if (new RegExp(layout.flow_pattern, "m").test(text)) flows.set(path, text);
    } else if (new RegExp(layout.agent_pattern, "im").test(text)) agents.add(path);
  }
  const [entry] = [...flows.keys()].sort((a, b) => rank(a) - rank(b) || a.localeCompare(b));
  if (!entry) throw new Error(`${folderName(picked)} holds no TOML flow.`);

  const texts = [...flows.values()].join("\n");
  const wanted = [...all].filter(
    ([path, { name }]) => flows.has(path) || agents.has(path) || isKept(path) || texts.includes(name),
  );
  if (wanted.reduce((sum, [, { size }]) => sum + size, 0) > layout.max_bytes) {
    throw new Error(
      `The flows in ${folderName(picked)} and their files are larger than ${layout.max_bytes / 2 ** 20} MiB.`,
    );
  }
  const files = new Map<string, BundleFile>();
  for (const [path, file] of wanted) files.set(path, bundleFileOf(await readPicked(file)));
  return { entry, root: null, files };
}

export function zipProject({ files }: Bundle): Promise<Blob> {
  return zipOf([...files].map(([path, file]) => [path, { bytes: bytesOf(file), executable: file.executable }]));
}

/** The likeliest entry is a flow.toml near the top. */
function rank(path: string): number {
  return 2 * path.split("/").length + Number(!/(^|\/)flow\.toml$/.test(path));
}

export function bundleFileOf({ bytes, executable }: PackedFile): BundleFile {
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  const encoded = new TextEncoder().encode(text);
  const isText =
    !text.includes("\0") && encoded.length === bytes.length && encoded.every((byte, at) => byte === bytes[at]);
  if (isText) return { ...textFile(text), executable };
  return { content: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")), binary: true, executable };
}

function bytesOf({ content, binary }: BundleFile): Uint8Array {
  return binary ? Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0)) : new TextEncoder().encode(content);
}
