import { IconPlayerPause, IconPlayerPlay } from "@tabler/icons-react";
import { useSetExecutionPause } from "@/api/executions";
import type { Execution } from "@/api/types";
import { FailureNotice } from "@/components/feedback/Notice";
import { GuardedButton } from "@/components/GuardedButton";
import { useWorkspace } from "@/workspace";

export function PauseButton({ execution: { metadata, paused_by } }: { execution: Execution }) {
  const change = useSetExecutionPause(metadata.name);
  const Icon = paused_by ? IconPlayerPlay : IconPlayerPause;
  return (
    <>
      <FailureNotice error={change.error} />
      <GuardedButton
        variant="default"
        leftSection={<Icon size={14} aria-hidden />}
        blocked={useWorkspace().needsEditor("pause and resume executions")}
        loading={change.isPending}
        onClick={() => change.mutate(paused_by ? "resume" : "pause")}
      >
        {paused_by ? "Resume" : "Pause"}
      </GuardedButton>
    </>
  );
}
