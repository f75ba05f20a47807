import source from "./blank.yaml?raw";

export type Template = { name: string; description: string };

export const BLANK = { name: "blank", description: "Add steps on the graph, or type them.", source };
/** An imported file is a draft of this, so that it takes the place of no other draft. */
export const IMPORTED = { name: "file", description: "A flow in YAML or JSON, kept byte for byte.", source };
