import { Button, Group, Modal, Stack } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useCancelExecution } from "@/api/executions";
import { Prose } from "@/components/content/Prose";
import { FailureNotice } from "@/components/feedback/Notice";
import { GuardedButton } from "@/components/GuardedButton";
import { useWorkspace } from "@/workspace";

export function CancelButton({ execution }: { execution: string }) {
  const [asking, { open, close }] = useDisclosure();
  const cancel = useCancelExecution(execution);
  return (
    <>
      <GuardedButton variant="default" blocked={useWorkspace().needsEditor("cancel executions")} onClick={open}>
        Cancel
      </GuardedButton>
      <Modal opened={asking} onClose={close} title={`Cancel ${execution}?`}>
        <Stack>
          <Prose>
            Its running steps and child flows stop, and its open requests are withdrawn. It cannot be resumed.
          </Prose>
          <FailureNotice error={cancel.error} />
          <Group gap={8} justify="end">
            <Button variant="default" data-autofocus onClick={close}>
              Let it run
            </Button>
            <Button
              color="red.9"
              loading={cancel.isPending}
              onClick={() => cancel.mutate(undefined, { onSuccess: close })}
            >
              Cancel the execution
            </Button>
          </Group>
        </Stack>
      </Modal>
    </>
  );
}
