import { Button, PasswordInput, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { Navigate, useLocation } from "react-router";
import { useSetPassword } from "@/api/session";
import { FailureNotice } from "@/components/feedback/Notice";
import { NoSuchPage } from "@/shell/Fallbacks";
import { Gate } from "./Gate";

export function SetPasswordPage() {
  // The token follows the "#", which a browser sends to no server and so to no access log.
  const token = useLocation().hash.slice(1);
  const [password, setPassword] = useInputState("");
  const saving = useSetPassword();

  if (saving.isSuccess) return <Navigate to="/" replace />;
  if (!token.includes(":"))
    return <NoSuchPage reason="This link is cut short. Copy all of it, with what follows the #." />;

  return (
    <Gate
      title="Welcome to Sayso"
      lead="Choose a password. This link works once."
      onSubmit={() => saving.mutate({ token, password })}
    >
      <TextInput label="Username" autoComplete="username" readOnly value={token.slice(0, token.indexOf(":"))} />
      <PasswordInput
        label="New password"
        description="At least 10 characters, and not a common one."
        autoComplete="new-password"
        autoFocus
        required
        withAsterisk={false}
        value={password}
        onChange={setPassword}
      />
      <FailureNotice error={saving.error} />
      <Button type="submit" size="sm" loading={saving.isPending}>
        Set password and sign in
      </Button>
    </Gate>
  );
}
