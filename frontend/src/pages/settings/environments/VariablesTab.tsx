import { useDeleteVariable, useVariables } from "@/api/environments";
import { TimeAgo } from "@/components/Time";
import { useWorkspace } from "@/workspace";
import { AddButton } from "../parts/AddButton";
import { CardList } from "../parts/CardList";
import { DeletionForm } from "../parts/Dependents";
import { Panel } from "../parts/Panel";
import { VariableForm } from "./VariableForm";
import { VariableRow } from "./VariableRow";

export function VariablesTab() {
  const variables = useVariables();
  const about = (
    <>
      Plain values that any flow reads as <code>{`\${{ vars.NAME }}`}</code>. An execution keeps the values that it
      started with.
    </>
  );
  const add = (
    <AddButton label="New variable" blocked={useWorkspace().needsAdmin("add variables")}>
      <VariableForm taken={variables.data?.map(({ name }) => name)} />
    </AddButton>
  );
  return (
    <Panel title="Variables" about={about} action={add}>
      <CardList listing={variables} empty="There are none yet. Keep addresses and other settings here, for all flows.">
        {(all) =>
          all
            .toSorted((one, other) => one.name.localeCompare(other.name))
            .map(({ name, value, updated_by, updated_at }) => (
              <VariableRow
                key={name}
                name={name}
                value={value}
                about={
                  <>
                    Set by {updated_by} <TimeAgo at={updated_at} />
                  </>
                }
                deletion={<DeleteForm name={name} />}
              />
            ))
        }
      </CardList>
    </Panel>
  );
}

function DeleteForm({ name }: { name: string }) {
  return (
    <DeletionForm kind="vars" name={name} mutation={useDeleteVariable(name)}>
      Flows that read it cannot start until it is set again.
    </DeletionForm>
  );
}
