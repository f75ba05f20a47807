import { Anchor, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { useBeginSlackLink, useMailCode, useVerifyEmail } from "@/api/contacts";
import { useSession } from "@/api/session";
import type { Contact } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { DialogForm } from "@/components/dialog/DialogForm";
import { Notice } from "@/components/feedback/Notice";
import { CopyField } from "@/components/fields/CopyField";
import { PasswordField } from "@/components/fields/credentials";
import { CODE, VERBATIM } from "@/components/fields/verbatim";

/** The server remembers the address that awaits its code, so the person can leave to read their mail and come back. */
export function EmailForm({ contact: { awaits_code } }: { contact: Contact }) {
  const [address, setAddress] = useInputState(awaits_code ?? "");
  const [code, setCode] = useInputState("");
  const [sentTo, setSentTo] = useState(awaits_code);
  const mail = useMailCode();
  const verify = useVerifyEmail();

  function startAgain() {
    setSentTo(null);
    mail.reset();
    verify.reset();
  }

  if (sentTo || mail.isSuccess) {
    return (
      <DialogForm key="code" action="Verify" mutation={verify} values={code}>
        <Prose>{`Type the code that was mailed to ${sentTo ?? mail.variables}. It works for 15 minutes.`}</Prose>
        <TextInput
          label="Code"
          {...CODE}
          autoComplete="one-time-code"
          required
          autoFocus
          data-autofocus
          value={code}
          onChange={setCode}
        />
        <Anchor component="button" type="button" size="sm" mr="auto" onClick={startAgain}>
          Send another code, or use another address
        </Anchor>
      </DialogForm>
    );
  }
  return (
    // With an outcome, the dialog stays open for the code.
    <DialogForm action="Send a code" mutation={mail} values={address} outcome={() => null}>
      <TextInput
        label="Email address"
        description="Sayso mails it a code, to see that it is yours."
        type="email"
        {...VERBATIM}
        autoComplete="email"
        required
        data-autofocus
        value={address}
        onChange={setAddress}
      />
    </DialogForm>
  );
}

export function SlackForm({ contact: { address } }: { contact: Contact }) {
  const [password, setPassword] = useInputState("");
  const [before] = useState(address);
  const hasPassword = useSession().data?.has_password;

  const nextStep = ({ command }: { command: string }) =>
    address === before ? (
      <>
        <Prose>Send this anywhere in Slack, within 15 minutes. Give it to nobody else.</Prose>
        <CopyField label="Command for Slack" value={command} />
      </>
    ) : (
      <Notice tone="success">Your Slack account is linked.</Notice>
    );
  return (
    <DialogForm action="Continue" mutation={useBeginSlackLink()} values={password} outcome={nextStep}>
      <Prose>You get a command to send in Slack. The Slack account that sends it can then decide as you.</Prose>
      {hasPassword && <PasswordField label="Current password" data-autofocus value={password} onChange={setPassword} />}
    </DialogForm>
  );
}
