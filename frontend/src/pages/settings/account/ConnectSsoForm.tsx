import { useInputState } from "@mantine/hooks";
import { useConnectSso } from "@/api/account";
import { Prose } from "@/components/content/Prose";
import { DialogForm } from "@/components/dialog/DialogForm";
import { PasswordField } from "@/components/fields/credentials";
import { useWorkspace } from "@/workspace";

export function ConnectSsoForm() {
  const [password, setPassword] = useInputState("");
  const next = useWorkspace().paths.settingsTab("account");
  return (
    <DialogForm action="Continue" mutation={useConnectSso()} values={{ password, next }}>
      <Prose>Confirm that it is you, and then sign in at the provider. Your password keeps working.</Prose>
      <PasswordField label="Current password" data-autofocus value={password} onChange={setPassword} />
    </DialogForm>
  );
}
