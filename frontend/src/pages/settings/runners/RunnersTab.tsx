import { useRunners } from "@/api/runners";
import { NamedList } from "../parts/NamedList";
import { RunnerRow } from "./RunnerRow";
import { RunnerForm } from "./runnerForms";

export function RunnersTab() {
  const about = (
    <>
      A runner is a machine in another network. A step with <code>runner: LABEL</code> runs on one that has the label.
      It calls this server, and opens no port.
    </>
  );
  return (
    <NamedList
      title="Runners"
      about={about}
      listing={useRunners()}
      advice="Add one where your steps must reach a private network."
      adding={{ noun: "runner", Form: RunnerForm }}
    >
      {(runner) => <RunnerRow runner={runner} />}
    </NamedList>
  );
}
