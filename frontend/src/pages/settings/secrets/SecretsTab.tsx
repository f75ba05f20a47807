import { IconLock, IconShieldLock } from "@tabler/icons-react";
import { useState } from "react";
import { type Protection, useDeleteSecret, useProtectionPreview, useSecrets, useSetSecret } from "@/api/secrets";
import type { Secret } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { DialogForm } from "@/components/dialog/DialogForm";
import { DialogMenu } from "@/components/dialog/DialogMenu";
import { TimeAgo } from "@/components/Time";
import { listOf } from "@/lib/lists";
import { useWorkspace } from "@/workspace";
import { AddButton } from "../parts/AddButton";
import { CardRow } from "../parts/Card";
import { CardList } from "../parts/CardList";
import { Breakage, DeletionForm } from "../parts/Dependents";
import { Panel } from "../parts/Panel";
import { APPROVERS, ProtectionFields } from "./ProtectionFields";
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
          { label: "Change protection", title: `Protect ${name}`, dialog: <ProtectionForm secret={secret} /> },
          { label: "Delete", title: `Delete ${name}?`, danger: true, dialog: <DeleteForm name={name} /> },
        ]}
      />
    </CardRow>
  );
}

function termsOf({ requires_approval_by: who, flows }: Protection): string[] {
  const only = flows && (flows.length > 0 ? `Only for ${listOf(flows, 4)}` : "For no flow");
  return [who && `Takes an approval by ${APPROVERS[who]}`, only].filter((term) => term !== null);
}

function ProtectionForm({ secret: { name, requires_approval_by, flows } }: { secret: Secret }) {
  const [protection, setProtection] = useState<Protection>({ requires_approval_by, flows });
  const preview = useProtectionPreview(name, protection);
  const isChanged = protection.requires_approval_by !== requires_approval_by || protection.flows !== flows;
  const isAsking = preview.isPending || preview.isPlaceholderData;
  return (
    <DialogForm action="Save" mutation={useSetSecret()} values={{ name, ...protection }} disabled={isAsking}>
      <Prose>
        This holds at once. A flow that could use the secret in another way can no longer be saved or started.
      </Prose>
      <ProtectionFields value={protection} onChange={setProtection} />
      {isChanged && <Breakage query={preview} />}
    </DialogForm>
  );
}

function DeleteForm({ name }: { name: string }) {
  return (
    <DeletionForm kind="secrets" name={name} mutation={useDeleteSecret(name)}>
      Its value is lost for good. Flows that use it cannot start until it is set again.
    </DeletionForm>
  );
}
