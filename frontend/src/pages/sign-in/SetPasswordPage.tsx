import { Button } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { IconLinkOff } from "@tabler/icons-react";
import { Link, Navigate, useLocation } from "react-router";
import { hasStatus } from "@/api/client";
import { usePasswordLink, useSetPassword } from "@/api/session";
import { Message } from "@/components/content/Message";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { FailureNotice } from "@/components/feedback/Notice";
import { NewPasswordField, UsernameField } from "@/components/fields/credentials";
import { CutShortLink } from "./CutShortLink";
import { Gate } from "./Gate";

export function SetPasswordPage() {
  // The token follows the "#", which a browser sends to no server and so to no access log.
  const token = useLocation().hash.slice(1);
  return token.includes(":") ? <PasswordLink key={token} token={token} /> : <CutShortLink />;
}

function PasswordLink({ token }: { token: string }) {
  const link = usePasswordLink(token);
  const [password, setPassword] = useInputState("");
  const saving = useSetPassword();

  if (saving.isSuccess) return <Navigate to="/" replace />;
  if (link.error && hasStatus(link.error, 422)) return <Gone reason={link.error.message} />;

  return (
    <Loaded query={link}>
      {({ username }) => (
        <Gate
          title="Welcome to Sayso"
          lead="Choose a password. This link works once."
          onSubmit={() => saving.mutate({ token, password })}
        >
          <UsernameField readOnly value={username} />
          <NewPasswordField autoFocus value={password} onChange={setPassword} />
          <FailureNotice error={saving.error} />
          <Button type="submit" size="sm" loading={saving.isPending}>
            Set password and sign in
          </Button>
        </Gate>
      )}
    </Loaded>
  );
}

function Gone({ reason }: { reason: string }) {
  const onward = (
    <Button component={Link} to="/" variant="default">
      Go to Sayso
    </Button>
  );
  return (
    <EmptyState icon={IconLinkOff} title="This link no longer works" action={onward}>
      <title>Password link · Sayso</title>
      <Message>{reason}</Message>
    </EmptyState>
  );
}
