import { useForm } from "../context";
import { textFor } from "../data";
import type { ControlProps } from "../entries";

/** A field's value as text that is being typed. Emptied, the field is left out of the document if it may be. */
export function useText({ path, essential, fallback }: Omit<ControlProps, "shape" | "label">) {
  const form = useForm();
  return {
    value: textFor(form.get(path)),
    placeholder: textFor(fallback),
    readOnly: form.readOnly,
    onChange: (text: string) => void form.type(path, text === "" && !essential ? null : text),
  };
}
