import { PasswordInput, type PasswordInputProps, TextInput, type TextInputProps } from "@mantine/core";

export function UsernameField(props: TextInputProps) {
  return (
    <TextInput
      label="Username"
      autoComplete="username"
      autoCapitalize="none"
      required
      withAsterisk={false}
      {...props}
    />
  );
}

export function PasswordField(props: PasswordInputProps) {
  return <PasswordInput label="Password" autoComplete="current-password" required withAsterisk={false} {...props} />;
}

export function NewPasswordField(props: PasswordInputProps) {
  return (
    <PasswordField
      label="New password"
      description="At least 10 characters, and not a common one."
      autoComplete="new-password"
      {...props}
    />
  );
}
