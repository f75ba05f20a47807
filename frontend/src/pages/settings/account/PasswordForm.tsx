import { useInputState } from "@mantine/hooks";
import { useChangePassword } from "@/api/account";
import { DialogForm } from "@/components/dialog/DialogForm";
import { Notice } from "@/components/feedback/Notice";
import { NewPasswordField, PasswordField } from "@/components/fields/credentials";
import { useWorkspace } from "@/workspace";

export function PasswordForm() {
  const [current, setCurrent] = useInputState("");
  const [password, setPassword] = useInputState("");
  return (
    <DialogForm
      action="Change password"
      mutation={useChangePassword()}
      values={{ current_password: current, password }}
      outcome={() => (
        <Notice tone="success">
          Your password is changed, and other browsers are signed out. Your tokens still work.
        </Notice>
      )}
    >
      {/* Tells a password manager which entry to update. */}
      <input hidden readOnly autoComplete="username" value={useWorkspace().username} />
      <PasswordField label="Current password" data-autofocus value={current} onChange={setCurrent} />
      <NewPasswordField value={password} onChange={setPassword} />
    </DialogForm>
  );
}
