/**
 * A TOML flow is a bundle of files, and so is a YAML flow with files of its own. The editor holds one as a *source*, as
 * it does plain YAML, so that drafts, undo and versions work alike for all. Equal bundles make equal sources.
 */
import type { components } from "./schema";
import type { Definition } from "./types";

type BundleData = components["schemas"]["Bundle"];

/** Binary content is in base64. */
export type BundleFile = { content: string; binary: boolean; executable: boolean };
export type Bundle = { entry: string; root: string | null; files: ReadonlyMap<string, BundleFile> };

/** No YAML can hold a NUL. */
const MARK = "\0bundle";
/** The path of a YAML flow's own text, in a bundle as in diagnostics. */
export const YAML = "";

export function isBundle(source: string): boolean {
  return source.startsWith(MARK);
}

export function isToml(source: string): boolean {
  return isBundle(source) && !source.startsWith(`${MARK}{"entry":"${YAML}"`);
}

/** The text of a YAML flow, without its files. */
export function yamlOf(source: string): string {
  return unpack(source).files.get(YAML)?.content ?? "";
}

export function pack({ entry, root, files }: Bundle): string {
  if (entry === YAML && files.size === 1) return files.get(YAML)?.content ?? "";
  const sorted = [...files].sort(([a], [b]) => (a < b ? -1 : 1));
  const rows = sorted.map(([path, { content, binary, executable }]) => [path, { content, binary, executable }]);
  return MARK + JSON.stringify({ entry, root, files: rows });
}

export function unpack(source: string): Bundle {
  if (!isBundle(source)) return { entry: YAML, root: null, files: new Map([[YAML, textFile(source)]]) };
  const { entry, root, files } = JSON.parse(source.slice(MARK.length));
  return { entry, root, files: new Map(files) };
}

export function textFile(content: string): BundleFile {
  return { content, binary: false, executable: false };
}

/** The source with the text of one of its files changed. */
export function rewriteFile(source: string, path: string, change: (text: string) => string): string {
  if (!isBundle(source)) return change(source);
  const bundle = unpack(source);
  const file = bundle.files.get(path);
  if (!file) return source;
  return pack({ ...bundle, files: new Map(bundle.files).set(path, { ...file, content: change(file.content) }) });
}

/** The source with other YAML, and the same files beside it. */
export function withYaml(source: string, yaml: string): string {
  return rewriteFile(source, YAML, () => yaml);
}

export function sourceOf({ source, bundle }: Definition & { bundle?: BundleData | null }): string {
  if (!bundle) return source;
  const filesOf = (contents: Record<string, string>, binary: boolean) =>
    Object.entries(contents).map(
      ([path, content]) => [path, { content, binary, executable: bundle.executables.includes(path) }] as const,
    );
  const texts = bundle.entry === YAML ? { ...bundle.files, [YAML]: source } : bundle.files;
  return pack({ ...bundle, files: new Map([...filesOf(texts, false), ...filesOf(bundle.binaries, true)]) });
}

/** A source as the server takes it, to save or to analyze. */
export function bodyOf(source: string): { source?: string } & Partial<BundleData> {
  if (!isBundle(source)) return { source };
  const { entry, root, files } = unpack(source);
  const all = [...files].filter(([path]) => path !== YAML);
  const contents = (binary: boolean) =>
    Object.fromEntries(all.filter(([, file]) => file.binary === binary).map(([path, file]) => [path, file.content]));
  const executables = all.filter(([, file]) => file.executable).map(([path]) => path);
  return {
    source: files.get(YAML)?.content,
    entry,
    root,
    files: contents(false),
    binaries: contents(true),
    executables,
  };
}
