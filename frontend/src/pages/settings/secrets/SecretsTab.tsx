import { IconLock, IconShieldLock } from "@tabler/icons-react";
import { useDeleteSecret, useSecrets } from "@/api/secrets";
import type { Secret } from "@/api/types";
import { DialogMenu } from "@/components/dialog/DialogMenu";
import { TimeAgo } from "@/components/Time";
import { useWorkspace } from "@/workspace";
import { CardRow } from "../parts/Card";
import { DeletionForm } from "../parts/Dependents";
import { NamedList } from "../parts/NamedList";
import { ProtectionForm, termsOf } from "./ProtectionForm";
import { SecretForm } from "./SecretForm";

export function SecretsTab() {
  const about = (
    <>
      A program's <code>env</code> or an HTTP request reads one as <code>{`\${{ secrets.NAME }}`}</code>. Values are
      stored encrypted, are masked in logs, and cannot be read back here.
    </>
  );
  return (
    <NamedList
      title="Secrets"
      about={about}
      listing={useSecrets()}
      advice="Keep keys and passwords here, and out of your flows."
      adding={{ noun: "secret", Form: SecretForm }}
    >
      {(secret) => <SecretRow secret={secret} />}
    </NamedList>
  );
}

function SecretRow({ secret }: { secret: Secret }) {
  const { name, updated_by, updated_at } = secret;
  const terms = termsOf(secret);
  const about = (
    <>
      {terms.map((term) => `${term} · `)}Set by {updated_by} <TimeAgo at={updated_at} />
    </>
  );
  return (
    <CardRow emblem={terms.length > 0 ? IconShieldLock : IconLock} title={<code>{name}</code>} about={about}>
      <DialogMenu
        subject={name}
        blocked={useWorkspace().needsAdmin("change secrets")}
        actions={[
          { label: "Replace value", title: `Replace ${name}`, dialog: <SecretForm replacing={name} /> },
          {
            label: "Change protection",
            title: `Protect ${name}`,
            dialog: <ProtectionForm kind="secrets" of={secret} />,
          },
          { label: "Delete", title: `Delete ${name}?`, danger: true, dialog: <DeleteForm name={name} /> },
        ]}
      />
    </CardRow>
  );
}

function DeleteForm({ name }: { name: string }) {
  return (
    <DeletionForm kind="secrets" name={name} mutation={useDeleteSecret(name)}>
      Its value is lost for good. Flows that use it cannot start until it is set again.
    </DeletionForm>
  );
}
