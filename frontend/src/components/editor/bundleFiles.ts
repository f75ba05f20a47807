/** Changes to the files of a bundle. Each gives a new bundle. */
import type { Bundle, BundleFile } from "@/api/bundles";

export function isSameFile(a: BundleFile | undefined, b: BundleFile | undefined): boolean {
  return a?.content === b?.content && a?.binary === b?.binary && a?.executable === b?.executable;
}

export function withFile(bundle: Bundle, path: string, file: BundleFile): Bundle {
  return { ...bundle, files: new Map(bundle.files).set(path, file) };
}

export function withOnly(bundle: Bundle, keeps: (path: string) => boolean): Bundle {
  return { ...bundle, files: new Map([...bundle.files].filter(([path]) => keeps(path))) };
}

export function renamed({ entry, root, files }: Bundle, from: string, to: string): Bundle {
  const follow = (path: string) => (path === from ? to : path);
  return { entry: follow(entry), root, files: new Map([...files].map(([path, file]) => [follow(path), file])) };
}

/** Why no file can be put at `path` beside the `others`, or null if one can. */
export function whyNotAt(path: string, others: string[]): string | null {
  if (path.split("/").some((name) => ["", ".", ".."].includes(name))) {
    return "Write a path inside the project, such as actions/review.md.";
  }
  const clash = others.find((other) => `${other}/`.startsWith(`${path}/`) || path.startsWith(`${other}/`));
  if (clash === path) return "There is already such a file.";
  return clash ? `A file cannot also be a folder, and there is ${clash}.` : null;
}
