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

/** The name of a secret or a variable. */
export function ValueNameField(props: Omit<TextInputProps, "description">) {
  const rule = "Letters, digits and underscores, with no digit first.";
  return <NameField description={rule} pattern="[A-Za-z_]\w*" maxLength={64} {...props} />;
}
