import { useDeleteVariable, useVariables } from "@/api/environments";
import { TimeAgo } from "@/components/Time";
import { DeletionForm } from "../parts/Dependents";
import { NamedList } from "../parts/NamedList";
import { VariableForm } from "./VariableForm";
import { VariableRow } from "./VariableRow";

export function VariablesTab() {
  const about = (
    <>
      Plain values that any flow reads as <code>{`\${{ vars.NAME }}`}</code>. An execution keeps the values that it
      started with.
    </>
  );
  return (
    <NamedList
      title="Variables"
      about={about}
      listing={useVariables()}
      advice="Keep addresses and other settings here, for all flows."
      adding={{ noun: "variable", Form: VariableForm }}
    >
      {({ name, value, updated_by, updated_at }) => (
        <VariableRow
          name={name}
          value={value}
          about={
            <>
              Set by {updated_by} <TimeAgo at={updated_at} />
            </>
          }
          deletion={<DeleteForm name={name} />}
        />
      )}
    </NamedList>
  );
}

function DeleteForm({ name }: { name: string }) {
  return (
    <DeletionForm kind="vars" name={name} mutation={useDeleteVariable(name)}>
      Flows that read it cannot start until it is set again.
    </DeletionForm>
  );
}
