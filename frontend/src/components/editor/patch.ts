import { createTwoFilesPatch } from "diff";
import { type BundleFile, unpack, YAML } from "@/api/bundles";

/** What `git apply` takes, at the top of the repository in which `path` is the flow's own file. */
export function patchOf(before: string, after: string, path: string): string {
  const [old, edited] = [unpack(before), unpack(after)];
  const folder = old.entry ? path.slice(0, -old.entry.length) : path.replace(/[^/]*$/, "");
  const names = [...new Set([...old.files.keys(), ...edited.files.keys()])].sort();
  return names
    .map((name) => filePatch(name === YAML ? path : folder + name, old.files.get(name), edited.files.get(name)))
    .join("");
}

function filePatch(path: string, old: BundleFile | undefined, edited: BundleFile | undefined): string {
  const [was, now] = [old, edited].map((file) => file && (file.executable ? "100755" : "100644"));
  const isSame = old?.content === edited?.content;
  if (isSame && was === now) return "";
  if (!isSame && (old?.binary || edited?.binary)) throw new Error(`${path} is not text. Download the draft instead.`);
  const modes = !was
    ? `new file mode ${now}\n`
    : !now
      ? `deleted file mode ${was}\n`
      : was === now
        ? ""
        : `old mode ${was}\nnew mode ${now}\n`;
  const [from, to] = [old ? `a/${path}` : "/dev/null", edited ? `b/${path}` : "/dev/null"];
  const patch = createTwoFilesPatch(from, to, old?.content ?? "", edited?.content ?? "");
  return `diff --git a/${path} b/${path}\n${modes}${patch.includes("\n@@") ? patch.slice(patch.search(/^--- /m)) : ""}`;
}
