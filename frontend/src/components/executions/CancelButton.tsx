import { useCancelExecution } from "@/api/executions";
import { Prose } from "@/components/content/Prose";
import { DialogButton } from "@/components/dialog/DialogButton";
import { DialogForm } from "@/components/dialog/DialogForm";
import { useWorkspace } from "@/workspace";

export function CancelButton({ execution }: { execution: string }) {
  const blocked = useWorkspace().needsEditor("cancel executions");
  const cancel = useCancelExecution(execution);
  return (
    <DialogButton label="Cancel" title={`Cancel ${execution}?`} variant="default" blocked={blocked}>
      <DialogForm action="Cancel the execution" dismissal="Let it run" mutation={cancel} values={undefined} danger>
        <Prose>
          Its running steps and child flows stop, and its open requests are withdrawn. It cannot be resumed.
        </Prose>
      </DialogForm>
    </DialogButton>
  );
}
