import { NativeSelect, Switch, Textarea, TextInput } from "@mantine/core";
import { useForm } from "../context";
import { itemsOf, mapOf, textFor } from "../data";
import type { ControlProps } from "../entries";
import { NameInput } from "./NameInput";
import { useText } from "./useText";

const AS_CODE = { input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: 12.5 } };

export function TextControl({ shape, label, ...field }: ControlProps) {
  const { onChange, ...text } = useText(field);
  const props = { ...text, "aria-label": label, spellCheck: false };
  return shape.type === "name" ? (
    <TextInput {...props} autoComplete="off" onChange={(event) => onChange(event.currentTarget.value)} />
  ) : (
    <Textarea
      {...props}
      styles={"hint" in shape && shape.hint === "python" ? AS_CODE : undefined}
      autosize
      maxRows={10}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}

/** The name of an input, or of an approval's field. What reads the value follows it to a new name. */
export function ValueNameControl({ shape, path, label }: ControlProps) {
  const { editing, step, get, set } = useForm();
  const name = textFor(get(path));
  const others = itemsOf(get(path.slice(0, -2)))
    .map((each) => textFor(mapOf(each).name))
    .filter((_, index) => index !== path.at(-2));
  const canBeRead = name !== "" && !others.includes(name);
  const rename = (to: string) =>
    canBeRead ? editing.queue.apply([{ op: "rename_value", id: step?.id, name, to }]) : set(path, to);
  return <NameInput aria-label={label} shape={shape} value={name} taken={others.filter(Boolean)} onCommit={rename} />;
}

export function BooleanControl({ path, label, fallback }: ControlProps<"boolean">) {
  const form = useForm();
  return (
    <Switch
      aria-label={label}
      checked={(form.get(path) ?? fallback) === true}
      disabled={form.readOnly}
      onChange={(event) => form.set(path, event.currentTarget.checked)}
    />
  );
}

export function ChoiceControl({ shape, path, label, fallback }: ControlProps<"choice">) {
  const form = useForm();
  const typed = textFor(form.get(path) ?? fallback);
  const value = shape.choices.find((choice) => choice.toLowerCase() === typed.toLowerCase()) ?? typed;
  return (
    <NativeSelect
      aria-label={label}
      data={[...new Set([...shape.choices, value])]}
      value={value}
      disabled={form.readOnly}
      onChange={(event) => form.set(path, event.currentTarget.value || null)}
    />
  );
}
