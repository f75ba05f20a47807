import { useExecution } from "@/api/executions";
import { useWorkspace } from "@/workspace";

/** Why the person may not do `action` with an execution's files; null if they may. */
export function useFilesBlocked(execution: string, action: string): string | null {
  const { role, needsEditor } = useWorkspace();
  const closed = useExecution(execution).data?.files_closed;
  return closed && role !== "admin" ? closed : needsEditor(`${action}, since secrets are not masked in them`);
}
