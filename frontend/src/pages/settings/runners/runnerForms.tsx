import { Autocomplete, TagsInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { useSetEnvironment } from "@/api/environments";
import { useChangeRunner, useCreateRunner, useRunners } from "@/api/runners";
import type { Environment, Runner } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { DialogForm } from "@/components/dialog/DialogForm";
import { CopyField } from "@/components/fields/CopyField";
import { NameField } from "@/components/fields/NameField";
import { VERBATIM } from "@/components/fields/verbatim";
import { ShownOnce } from "../parts/ShownOnce";
import { useIsTaken } from "../parts/useIsTaken";
import { useNewProtection } from "../secrets/ProtectionFields";

export function RunnerForm({ taken }: { taken?: string[] }) {
  const [name, setName] = useInputState("");
  const [labels, setLabels] = useState<string[]>([]);
  const protection = useNewProtection();
  const isTaken = useIsTaken(name, taken);
  return (
    <DialogForm
      action="Create runner"
      mutation={useCreateRunner()}
      values={{ name, labels, ...protection.chosen }}
      disabled={isTaken}
      outcome={({ token }) => (
        <>
          <ShownOnce label="Token" value={token}>
            Set this token as SAYSO_TOKEN on the runner's machine.
          </ShownOnce>
          <Prose>Then start the runner there. It shows as online within seconds.</Prose>
          <CopyField label="Command" value={`SAYSO_URL=${window.location.origin} sayso runner`} />
        </>
      )}
    >
      <NameField
        placeholder="prod-1"
        value={name}
        onChange={setName}
        error={isTaken && "There is already a runner of that name."}
      />
      <LabelsField value={labels} onChange={setLabels} />
      {protection.fields}
    </DialogForm>
  );
}

export function LabelsForm({ runner }: { runner: Runner }) {
  const [labels, setLabels] = useState(runner.labels);
  return (
    <DialogForm action="Save" mutation={useChangeRunner()} values={{ name: runner.name, labels }}>
      <LabelsField value={labels} onChange={setLabels} />
    </DialogForm>
  );
}

/** Where all the steps of an environment run. */
export function PlaceForm({ environment }: { environment: Environment }) {
  const [label, setLabel] = useState(environment.runner ?? "");
  const values = { name: environment.name, runner: label.trim() || null };
  return (
    <DialogForm action="Save" mutation={useSetEnvironment()} values={values}>
      <Autocomplete
        label="Label of the runners"
        description="Every step of this environment runs on one of them. Executions that have started are not moved."
        placeholder="None: on the server"
        {...VERBATIM}
        data={useKnownLabels()}
        value={label}
        onChange={setLabel}
      />
    </DialogForm>
  );
}

function LabelsField({ value, onChange }: { value: string[]; onChange: (labels: string[]) => void }) {
  return (
    <TagsInput
      label="Labels"
      description="Steps ask for a label. Runners that have the same one share its work."
      placeholder={value.length > 0 ? undefined : "production"}
      {...VERBATIM}
      data={useKnownLabels()}
      splitChars={[",", " "]}
      maxTags={20}
      value={value}
      onChange={onChange}
    />
  );
}

function useKnownLabels() {
  return [...new Set(useRunners().data?.flatMap(({ labels }) => labels))].toSorted();
}
