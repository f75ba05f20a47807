import { NativeSelect, Switch, Textarea, TextInput } from "@mantine/core";
import { useForm } from "../context";
import { textFor } from "../data";
import type { ControlProps } from "../entries";
import { useText } from "./useText";

export function TextControl({ shape, label, ...field }: ControlProps) {
  const { onChange, ...text } = useText(field);
  const props = { ...text, "aria-label": label, spellCheck: false };
  return shape.type === "name" ? (
    <TextInput {...props} autoComplete="off" onChange={(event) => onChange(event.currentTarget.value)} />
  ) : (
    <Textarea {...props} autosize maxRows={10} onChange={(event) => onChange(event.currentTarget.value)} />
  );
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
