import { NativeSelect, Switch, Textarea, TextInput } from "@mantine/core";
import type { ChangeEvent, KeyboardEvent, WheelEvent } from "react";
import type { Input } from "@/api/types";
import { CODE } from "@/components/fields/verbatim";

const YES_OR_NO = [
  { value: "", label: "Choose…" },
  { value: "true", label: "Yes" },
  { value: "false", label: "No" },
];

type Props = { input: Input; value: string; unsettled?: boolean; onChange: (value: string) => void };

export function InputField({ input, value, unsettled, onChange }: Props) {
  const field = {
    label: input.name,
    description: [input.description, termsOf(input)]
      .filter(Boolean)
      .join(input.description.endsWith(".") ? " " : " · "),
    required: input.required,
    value,
    onChange: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
    "data-autofocus": true,
  };

  if (input.choices.length === 0 && input.type === "boolean") {
    // With no default, only the person can say that it is off.
    if (input.default === null) return <NativeSelect {...field} data={YES_OR_NO} />;
    const toggle = (event: ChangeEvent<HTMLInputElement>) => onChange(String(event.currentTarget.checked));
    const isOn = (value || input.default) === "true";
    return <Switch {...field} required={false} checked={isOn} onChange={toggle} />;
  }
  if (input.choices.length === 0 && input.type !== "text" && input.type !== "json") {
    const limits = { min: input.min ?? undefined, max: input.max ?? undefined };
    const step = input.type === "number" ? "any" : undefined;
    // A turn of the wheel over a focused field would change its number.
    const leave = (event: WheelEvent<HTMLInputElement>) => event.currentTarget.blur();
    return (
      <TextInput {...field} {...limits} type={input.type === "date" ? "date" : "number"} step={step} onWheel={leave} />
    );
  }
  if (input.choices.length === 0) {
    const check = (box: HTMLTextAreaElement | null) => box?.setCustomValidity(problemWith(input, value));
    const look =
      input.type === "json" ? { styles: CODE.styles, spellCheck: false, minRows: 3 } : { onKeyDown: submitOnEnter };
    return <Textarea {...field} {...look} ref={check} autosize maxRows={8} />;
  }
  return (
    <NativeSelect {...field} error={unsettled && `${value ? `“${value}”` : "None"} is no longer a choice.`}>
      {unsettled && (
        <option value={value} disabled>
          Choose…
        </option>
      )}
      {!input.default && !(unsettled && input.required) && (
        <option value="">{input.required ? "Choose…" : "None"}</option>
      )}
      {input.choices.map((choice) => (
        <option key={choice} value={choice}>
          {choice}
        </option>
      ))}
    </NativeSelect>
  );
}

/** What a value must be, where the control does not show it. */
function termsOf({ type, min, max, pattern, choices }: Input): string {
  if (choices.length > 0) return "";
  const [least, most] = type === "date" ? ["From", "Until"] : ["At least", "At most"];
  const range = min && max ? `${min} to ${max}` : min ? `${least} ${min}` : max && `${most} ${max}`;
  const unit = type === "text" ? " characters" : "";
  return [type === "json" && "JSON", range && range + unit, pattern && `Matches ${pattern}`]
    .filter(Boolean)
    .join(" · ");
}

/** The browser's own `required` is content with blanks. A pattern is left to the server, whose dialect it is in. */
function problemWith({ required, type }: Input, value: string): string {
  if (!value.trim()) return required && value ? "Enter more than blanks." : "";
  try {
    if (type === "json") JSON.parse(value);
    return "";
  } catch (error) {
    return `Enter JSON. ${error instanceof Error ? error.message : ""}`;
  }
}

/** Most values are one line, so Enter sends the form, and Shift-Enter adds a line. */
export function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
