import { IconLock, IconShieldLock } from "@tabler/icons-react";
import { useDeleteSecret, useSecrets } from "@/api/secrets";
import type { Secret } from "@/api/types";
import { DialogMenu } from "@/components/dialog/DialogMenu";
import { TimeAgo } from "@/components/Time";
import { useWorkspace } from "@/workspace";
import { AddButton } from "../parts/AddButton";
import { CardRow } from "../parts/Card";
import { CardList } from "../parts/CardList";
import { DeletionForm } from "../parts/Dependents";
import { Panel } from "../parts/Panel";
import { ProtectionForm, termsOf } from "./ProtectionForm";
import { SecretForm } from "./SecretForm";

export function SecretsTab() {
  const secrets = useSecrets();
  const about = (
    <>
      A step gets one through its <code>env</code>, as <code>{`\${{ secrets.NAME }}`}</code>. Values are stored
      encrypted, are masked in logs, and cannot be read back here.
    </>
  );
  const add = (
    <AddButton label="New secret" blocked={useWorkspace().needsAdmin("add secrets")}>
      <SecretForm taken={secrets.data?.map(({ name }) => name)} />
    </AddButton>
  );
  return (
    <Panel title="Secrets" about={about} action={add}>
      <CardList listing={secrets} empty="There are none yet. Keep keys and passwords here, and out of your flows.">
        {(all) =>
          all
            .toSorted((one, other) => one.name.localeCompare(other.name))
            .map((secret) => <SecretRow key={secret.name} secret={secret} />)
        }
      </CardList>
    </Panel>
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
