import { Anchor, Button } from "@mantine/core";
import { useDisclosure, useInputState } from "@mantine/hooks";
import { useSignUp } from "@/api/joining";
import type { InvitationPreview } from "@/api/types";
import { FailureNotice } from "@/components/feedback/Notice";
import { NewPasswordField, UsernameField } from "@/components/fields/credentials";
import { Gate } from "@/pages/sign-in/Gate";
import { SignInForm } from "@/pages/sign-in/SignInForm";
import { SsoButton } from "@/pages/sign-in/SsoButton";
import { pathsIn } from "@/paths";
import { headingOf } from "./heading";

/** Signing in happens here too, since a detour would have to carry the token in an address that servers log. */
export function JoinSignedOut({ token, invitation }: { token: string; invitation: InvitationPreview }) {
  const [hasAccount, { toggle }] = useDisclosure();
  const [username, setUsername] = useInputState(invitation.username ?? "");
  const [password, setPassword] = useInputState("");
  const signUp = useSignUp(token);

  const sso = { invitation: token, next: pathsIn(invitation.workspace).inbox };
  const footer = (
    <Anchor component="button" inherit onClick={toggle}>
      {hasAccount ? "I need a new account" : "I already have an account"}
    </Anchor>
  );
  if (hasAccount) return <SignInForm {...headingOf(invitation)} sso={sso} footer={footer} />;

  const isNamed = invitation.username !== null;
  return (
    <Gate {...headingOf(invitation)} footer={footer} onSubmit={() => signUp.mutate({ username, password })}>
      <UsernameField
        description={isNamed ? "The invitation is for this name." : "Others see it beside your decisions."}
        autoFocus={!isNamed}
        readOnly={isNamed}
        value={username}
        onChange={setUsername}
      />
      <NewPasswordField label="Password" autoFocus={isNamed} value={password} onChange={setPassword} />
      <FailureNotice error={signUp.error} />
      <Button type="submit" size="sm" loading={signUp.isPending}>
        Create account and join
      </Button>
      <SsoButton intent={{ ...sso, username }} />
    </Gate>
  );
}
