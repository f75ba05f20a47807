import { TextInput, type TextInputProps } from "@mantine/core";
import { VERBATIM } from "./verbatim";

const RULE = "Lowercase letters, digits, dots, dashes and underscores.";

/** The name of something new, such as a workspace. The browser shows `title` if it does not fit `pattern`. */
export function NameField({ description = RULE, ...props }: TextInputProps & { description?: string }) {
  return (
    <TextInput
      label="Name"
      description={description}
      title={description}
      pattern="[a-z0-9][a-z0-9._\-]*"
      maxLength={63}
      {...VERBATIM}
      data-autofocus
      required
      {...props}
    />
  );
}
