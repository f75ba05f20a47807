import { useLocation } from "react-router";
import type { Attempt, ReceiptLink } from "@/api/types";
import { LinkTabs } from "@/components/layout/LinkTabs";
import { LogViewer } from "@/components/log/LogViewer";
import { mayStillPrint } from "@/components/state/looks";
import { Receipt } from "./Receipt";
import { Transcript } from "./Transcript";

type Props = { execution: string; attempt: Attempt; receipt: ReceiptLink; item?: number };

/** The records of an agent's run, of which the address names one. Only a model has a transcript. */
export function AgentRun({ execution, attempt, item, receipt: { run, step, agent, model } }: Props) {
  const params = new URLSearchParams(useLocation().search);
  const records = model ? ["Transcript", "Log", "Receipt"] : ["Log", "Receipt"];
  const shown = records.find((record) => record.toLowerCase() === params.get("record")) ?? records[0];
  const tabs = records.map((label) => {
    params.set("record", label.toLowerCase());
    return { label, to: `?${params}`, current: label === shown };
  });
  return (
    <>
      <LinkTabs label="Records of the run" tabs={tabs} />
      {shown === "Transcript" && (
        <Transcript execution={execution} run={run} agent={agent} paused={attempt.state === "Waiting"} />
      )}
      {shown === "Log" && <LogViewer attempt={{ execution, step, n: attempt.n, item }} live={mayStillPrint(attempt)} />}
      {shown === "Receipt" && <Receipt execution={execution} run={run} />}
    </>
  );
}
