import { pack, textFile } from "@/api/bundles";
import source from "./blank.yaml?raw";
import check from "./starter/check.md?raw";
import flow from "./starter/flow.toml?raw";
import write from "./starter/write.md?raw";

export type Template = { name: string; description: string };

export const BLANK = { name: "blank", description: "Add steps on the graph, or type them.", source };
export const IMPORTED = { name: "file", description: "A flow in YAML or JSON, kept byte for byte.", source };

const STARTER_FILES = Object.entries({ "flow.toml": flow, "write.md": write, "check.md": check });
export const TOML_STARTER = {
  name: "toml",
  description: "Agents hand over files, and a review sends the work back.",
  source: pack({
    entry: "flow.toml",
    root: null,
    files: new Map(STARTER_FILES.map(([path, text]) => [path, textFile(text)])),
  }),
};
export const IMPORTED_FOLDER = {
  ...TOML_STARTER,
  name: "folder",
  description: "A project with a TOML flow and the files that it uses.",
};

/** Each import is a draft of a template of its own, such as `file-2`, so that it takes the place of no other draft. */
export function importedTemplate(name = "") {
  const template = [IMPORTED, IMPORTED_FOLDER].find((each) => each.name === name.replace(/-\d+$/, ""));
  return template && { ...template, name };
}
