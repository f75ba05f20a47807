import { Button } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { Navigate, useLocation } from "react-router";
import { useSetPassword } from "@/api/session";
import { FailureNotice } from "@/components/feedback/Notice";
import { NewPasswordField, UsernameField } from "@/components/fields/credentials";
import { CutShortLink } from "./CutShortLink";
import { Gate } from "./Gate";

export function SetPasswordPage() {
  // The token follows the "#", which a browser sends to no server and so to no access log.
  const token = useLocation().hash.slice(1);
  const [password, setPassword] = useInputState("");
  const saving = useSetPassword();

  if (saving.isSuccess) return <Navigate to="/" replace />;
  if (!token.includes(":")) return <CutShortLink />;

  return (
    <Gate
      title="Welcome to Sayso"
      lead="Choose a password. This link works once."
      onSubmit={() => saving.mutate({ token, password })}
    >
      <UsernameField readOnly value={token.slice(0, token.indexOf(":"))} />
      <NewPasswordField autoFocus value={password} onChange={setPassword} />
      <FailureNotice error={saving.error} />
      <Button type="submit" size="sm" loading={saving.isPending}>
        Set password and sign in
      </Button>
    </Gate>
  );
}
