import { useNavigate } from "react-router";
import { useDeleteExecution } from "@/api/executions";
import type { Execution } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { DialogButton } from "@/components/dialog/DialogButton";
import { DialogForm } from "@/components/dialog/DialogForm";
import { useWorkspace } from "@/workspace";

export function DeleteButton({ execution: { metadata, spec } }: { execution: Execution }) {
  const { needsAdmin, paths } = useWorkspace();
  const navigate = useNavigate();
  const deletion = useDeleteExecution(metadata.name, () => navigate(paths.executions, { replace: true }));
  const blocked =
    needsAdmin("delete executions") ??
    (spec.parent && `This is a child execution. It goes when ${spec.parent} is deleted.`);
  return (
    <DialogButton label="Delete" title={`Delete ${metadata.name}?`} variant="default" blocked={blocked}>
      <DialogForm action="Delete the execution" mutation={deletion} values={undefined} danger>
        <Prose>
          Its history, logs, requests and child executions go with it, and so do its files, unless they are in a named
          drive. The audit log keeps its entries.
        </Prose>
      </DialogForm>
    </DialogButton>
  );
}
