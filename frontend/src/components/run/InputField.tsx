import { NativeSelect, Textarea } from "@mantine/core";
import type { KeyboardEvent } from "react";
import type { Input } from "@/api/types";

type Props = { input: Input; value: string; unsettled?: boolean; onChange: (value: string) => void };

export function InputField({ input, value, unsettled, onChange }: Props) {
  const field = {
    label: input.name,
    description: input.description,
    required: input.required,
    value,
    onChange: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
    "data-autofocus": true,
  };

  if (input.choices.length === 0) {
    // The browser's own `required` is content with blanks.
    const problem = input.required && value && !value.trim() ? "Enter more than blanks." : "";
    const check = (box: HTMLTextAreaElement | null) => box?.setCustomValidity(problem);
    return <Textarea {...field} ref={check} autosize maxRows={8} onKeyDown={submitOnEnter} />;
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

/** Most values are one line, so Enter starts the flow, and Shift-Enter adds a line. */
function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
