import { useInputState } from "@mantine/hooks";
import { useEnvironments, useSetEnvironment } from "@/api/environments";
import { DialogForm } from "@/components/dialog/DialogForm";
import { NameField } from "@/components/fields/NameField";
import { NamedList } from "../parts/NamedList";
import { useIsTaken } from "../parts/useIsTaken";
import { useNewProtection } from "../secrets/ProtectionFields";
import { EnvironmentRow } from "./EnvironmentRow";

export function EnvironmentsTab() {
  const about = (
    <>
      A step with <code>environment: production</code> reads that environment's variables and secrets before the
      workspace's. Protect one to make an approval binding.
    </>
  );
  return (
    <NamedList
      title="Environments"
      about={about}
      listing={useEnvironments()}
      advice="Most teams begin with staging and production."
      adding={{ noun: "environment", Form: EnvironmentForm }}
    >
      {(environment) => <EnvironmentRow environment={environment} />}
    </NamedList>
  );
}

function EnvironmentForm({ taken }: { taken?: string[] }) {
  const [name, setName] = useInputState("");
  const protection = useNewProtection();
  const isTaken = useIsTaken(name, taken);

  return (
    <DialogForm action="Save" mutation={useSetEnvironment()} values={{ name, ...protection.chosen }} disabled={isTaken}>
      <NameField
        placeholder="production"
        value={name}
        onChange={setName}
        error={isTaken && "There is already an environment of that name."}
      />
      {protection.fields}
    </DialogForm>
  );
}
