import { isBundle, unpack, YAML, yamlOf } from "@/api/bundles";
import { renamed } from "./bundleFiles";
import { zipProject } from "./projects";

const MAX_BYTES = 4 * 1024 * 1024;

export const SOURCE_FILES = ".yaml,.yml,.json";

/** A file's text, with its BOM and its line ends. */
export async function readSource(file: File): Promise<string> {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is larger than 4 MiB.`);
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it as UTF-8 and import it again.`);
  }
}

/** A bundle goes as a zip of its project. */
export async function downloadSource(name: string, source: string) {
  const file = `${name}.${yamlOf(source).trimStart().startsWith("{") ? "json" : "yaml"}`;
  if (isBundle(source)) download(`${name}.zip`, await zipProject(renamed(unpack(source), YAML, file)));
  else download(file, new Blob([source]));
}

export function download(name: string, content: Blob) {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(content);
  link.click();
  URL.revokeObjectURL(link.href);
}
