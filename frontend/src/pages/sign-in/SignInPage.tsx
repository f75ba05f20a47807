import { Button, PasswordInput, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { Navigate } from "react-router";
import { useSession, useSignIn } from "@/api/session";
import { FailureNotice } from "@/components/feedback/Notice";
import { useUrlState } from "@/lib/useUrlState";
import { Gate } from "./Gate";

export function SignInPage() {
  const [{ next }] = useUrlState<"next">();
  const [username, setUsername] = useInputState("");
  const [password, setPassword] = useInputState("");
  const signIn = useSignIn();

  // Only a workspace's page may come next, so that a crafted link leads nowhere else.
  if (useSession().data?.username) return <Navigate to={next?.startsWith("/w/") ? next : "/"} replace />;

  return (
    <Gate
      title="Sign in to Sayso"
      lead="Flows of agents and programs, with people deciding."
      onSubmit={() => signIn.mutate({ username, password })}
    >
      <TextInput
        label="Username"
        autoComplete="username"
        autoCapitalize="none"
        autoFocus
        required
        withAsterisk={false}
        value={username}
        onChange={setUsername}
      />
      <PasswordInput
        label="Password"
        autoComplete="current-password"
        required
        withAsterisk={false}
        value={password}
        onChange={setPassword}
      />
      <FailureNotice error={signIn.error} />
      <Button type="submit" size="sm" loading={signIn.isPending}>
        Sign in
      </Button>
    </Gate>
  );
}
