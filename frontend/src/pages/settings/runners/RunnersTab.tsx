import { useRunners } from "@/api/runners";
import { useWorkspace } from "@/workspace";
import { AddButton } from "../parts/AddButton";
import { CardList } from "../parts/CardList";
import { Panel } from "../parts/Panel";
import { RunnerRow } from "./RunnerRow";
import { RunnerForm } from "./runnerForms";

export function RunnersTab() {
  const runners = useRunners();
  const about = (
    <>
      A runner is a machine in another network. A step with <code>runner: LABEL</code> runs on one that has the label.
      It calls this server, and opens no port.
    </>
  );
  const add = (
    <AddButton label="New runner" blocked={useWorkspace().needsAdmin("add runners")}>
      <RunnerForm taken={runners.data?.map(({ name }) => name)} />
    </AddButton>
  );
  return (
    <Panel title="Runners" about={about} action={add}>
      <CardList listing={runners} empty="There are none yet. Add one where your steps must reach a private network.">
        {(all) =>
          all
            .toSorted((one, other) => one.name.localeCompare(other.name))
            .map((runner) => <RunnerRow key={runner.name} runner={runner} />)
        }
      </CardList>
    </Panel>
  );
}
