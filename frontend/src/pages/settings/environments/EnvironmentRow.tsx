import { Group, Stack } from "@mantine/core";
import { IconLock, IconShieldLock, IconStack2 } from "@tabler/icons-react";
import { useDeleteEnvironment, useDeleteFromEnvironment, type ValueKind } from "@/api/environments";
import type { Environment } from "@/api/types";
import { Confirmation } from "@/components/dialog/Confirmation";
import { DialogMenu } from "@/components/dialog/DialogMenu";
import { TimeAgo } from "@/components/Time";
import { useWorkspace } from "@/workspace";
import { AddButton } from "../parts/AddButton";
import { Card, CardRow } from "../parts/Card";
import { DeletionForm } from "../parts/Dependents";
import { PlaceForm } from "../runners/runnerForms";
import { ProtectionForm, termsOf } from "../secrets/ProtectionForm";
import { SecretForm } from "../secrets/SecretForm";
import { VariableForm } from "./VariableForm";
import { VariableRow } from "./VariableRow";

export function EnvironmentRow({ environment }: { environment: Environment }) {
  const { name, runner, updated_by, updated_at } = environment;
  const terms = termsOf(environment);
  const about = (
    <>
      {runner && `Runs on runners with the label ${runner} · `}
      {terms.join(" · ") || "Not protected"} · Changed by {updated_by} <TimeAgo at={updated_at} />
    </>
  );
  const protect = <ProtectionForm kind="environments" of={environment} />;
  return (
    <CardRow
      emblem={terms.length > 0 ? IconShieldLock : IconStack2}
      title={name}
      about={about}
      below={<OwnValues environment={environment} />}
    >
      <DialogMenu
        subject={name}
        blocked={useWorkspace().needsAdmin("change environments")}
        actions={[
          { label: "Change protection", title: `Protect ${name}`, dialog: protect },
          { label: "Change runner", title: `Where ${name} runs`, dialog: <PlaceForm environment={environment} /> },
          { label: "Delete", title: `Delete ${name}?`, danger: true, dialog: <DeleteForm name={name} /> },
        ]}
      />
    </CardRow>
  );
}

function OwnValues({ environment: { name: environment, vars, secrets } }: { environment: Environment }) {
  const blocked = useWorkspace().needsAdmin("change environments");
  const button = { variant: "default", size: "xs", blocked };
  const rows = [
    ...Object.entries(vars).map(([name, value]) => (
      <VariableRow
        key={`vars.${name}`}
        name={name}
        value={value}
        environment={environment}
        deletion={<RemovalForm environment={environment} kind="vars" name={name} />}
      />
    )),
    ...secrets.map((name) => {
      const subject = `${name} of ${environment}`;
      const replace = <SecretForm replacing={name} environment={environment} />;
      const remove = <RemovalForm environment={environment} kind="secrets" name={name} />;
      return (
        <CardRow key={`secrets.${name}`} emblem={IconLock} title={<code>{name}</code>} about="Secret">
          <DialogMenu
            subject={`the secret ${subject}`}
            blocked={blocked}
            actions={[
              { label: "Replace value", title: `Replace ${subject}`, dialog: replace },
              { label: "Delete", title: `Delete ${subject}?`, danger: true, dialog: remove },
            ]}
          />
        </CardRow>
      );
    }),
  ];
  return (
    <Stack gap={10}>
      {rows.length > 0 && <Card>{rows}</Card>}
      <Group gap={8}>
        <AddButton {...button} label="Variable" title={`New variable in ${environment}`}>
          <VariableForm taken={Object.keys(vars)} environment={environment} />
        </AddButton>
        <AddButton {...button} label="Secret" title={`New secret in ${environment}`}>
          <SecretForm taken={secrets} environment={environment} />
        </AddButton>
      </Group>
    </Stack>
  );
}

function RemovalForm({ environment, kind, name }: { environment: string; kind: ValueKind; name: string }) {
  return (
    <Confirmation action="Delete" mutation={useDeleteFromEnvironment(environment, kind, name)}>
      {`From now on, steps in ${environment} read the workspace's ${name}. If there is none, their flows cannot start.`}
    </Confirmation>
  );
}

function DeleteForm({ name }: { name: string }) {
  return (
    <DeletionForm kind="environments" name={name} mutation={useDeleteEnvironment(name)}>
      Its variables and secrets are lost for good. No step can run in it until it is made again.
    </DeletionForm>
  );
}
