import { Button, Group, Stack } from "@mantine/core";
import { Prose } from "@/components/content/Prose";
import { Dialog } from "@/components/dialog/Dialog";

type Props = {
  title: string;
  action: string;
  opened: boolean;
  onClose: () => void;
  onConfirm: () => void;
  children: string;
};

/** Asks before a draft is dropped. */
export function LossDialog({ action, onConfirm, children, ...dialog }: Props) {
  function confirm() {
    onConfirm();
    dialog.onClose();
  }
  return (
    <Dialog {...dialog}>
      <Stack>
        <Prose>{children}</Prose>
        <Group gap={8} justify="end">
          <Button variant="default" data-autofocus onClick={dialog.onClose}>
            Keep editing
          </Button>
          <Button color="red.9" onClick={confirm}>
            {action}
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
