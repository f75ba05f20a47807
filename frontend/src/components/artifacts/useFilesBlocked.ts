import { useExecution } from "@/api/executions";
import { useWorkspace } from "@/workspace";

/** Why the person may not do `action` with an execution's files; null if they may. Those that it was given never close. */
export function useFilesBlocked(execution: string, action: string, wereGiven = false): string | null {
  const { role, needsEditor } = useWorkspace();
  const closed = useExecution(execution).data?.files_closed;
  return closed && !wereGiven && role !== "admin"
    ? closed
    : needsEditor(`${action}, since secrets are not masked in them`);
}
