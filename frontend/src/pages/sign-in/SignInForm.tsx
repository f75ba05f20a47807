import { Button } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import type { ReactNode } from "react";
import type { SsoIntent } from "@/api/account";
import { useSignIn } from "@/api/session";
import { FailureNotice } from "@/components/feedback/Notice";
import { PasswordField, UsernameField } from "@/components/fields/credentials";
import { Gate } from "./Gate";
import { SsoButton } from "./SsoButton";

type Props = { title: string; lead: string; sso: SsoIntent; notice?: ReactNode; footer: ReactNode };

export function SignInForm({ sso, notice, ...gate }: Props) {
  const [username, setUsername] = useInputState("");
  const [password, setPassword] = useInputState("");
  const signIn = useSignIn();
  return (
    <Gate {...gate} onSubmit={() => signIn.mutate({ username, password })}>
      {signIn.isIdle && notice}
      <UsernameField autoFocus value={username} onChange={setUsername} />
      <PasswordField value={password} onChange={setPassword} />
      <FailureNotice error={signIn.error} />
      <Button type="submit" size="sm" loading={signIn.isPending}>
        Sign in
      </Button>
      <SsoButton intent={sso} />
    </Gate>
  );
}
