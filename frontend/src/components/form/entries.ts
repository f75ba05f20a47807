import type { FormField, Language, Path, Shape } from "@/api/editor";

/** A prominent field shows even when it is not set. The others wait in a row of buttons. */
export type Entry = { field: FormField; path: Path; isProminent: boolean };

/** What every control is given. An `essential` value cannot be left out, so emptied it stays as empty text. */
export type ControlProps<Of extends Shape["type"] = Shape["type"]> = {
  shape: Shape & { type: Of };
  path: Path;
  label: string;
  essential: boolean;
  fallback?: FormField["default"];
};

/** A form's fields. Those of a record that must be there stand in its place, and steps are left to the graph. */
export function entriesOf(fields: FormField[], path: Path = []): Entry[] {
  return fields.flatMap((field) => {
    const { shape, required, name } = field;
    if (shape.type === "record" && required) return entriesOf(shape.fields, [...path, name]);
    return shape.type === "list" && shape.item.type === "step"
      ? []
      : [{ field, path: [...path, name], isProminent: isProminent(field) }];
  });
}

/** The form entries of a whole document. Fields with one possible value only say what the file is, and are left out. */
export function documentEntries({ documents }: Language, kind: "Flow" | "Agent"): Entry[] {
  const fields = documents.find((document) => document.kind === kind)?.fields ?? [];
  return entriesOf(fields.filter(({ shape }) => shape.type === "record"));
}

/** Whether the server has values to choose from. */
export function hasPicker(shape: Shape): boolean {
  if (shape.type === "template") return shape.hint === "approver";
  return (
    (shape.type === "name" || shape.type === "text") && ![null, "shell", "python", "value_name"].includes(shape.hint)
  );
}

export function isTrigger(item: Shape): item is Shape & { type: "record" } {
  return item.type === "record" && item.fields.some(({ shape }) => "hint" in shape && shape.hint === "cron");
}

function isProminent({ required, shape, default: fallback }: FormField): boolean {
  // Of an approval's lists of people, the one with a default is its approvers, and the others refine that.
  if (shape.type === "list" && "hint" in shape.item && shape.item.hint === "approver") return required || !!fallback;
  if (shape.type === "list") return required || hasPicker(shape.item) || isTrigger(shape.item);
  return required || (shape.type === "map" && shape.hint !== null);
}

export const NEW_KEY = "name";

/** What a new item of a list, or a new entry of a map, starts as. */
export function blankOf(shape: Shape): unknown {
  if (shape.type === "list") return [];
  if (shape.type === "map") return {};
  if (shape.type !== "record") return "";
  return Object.fromEntries(
    shape.fields.filter(({ required }) => required).map(({ name, shape }) => [name, blankOf(shape)]),
  );
}
