import { TextInput } from "@mantine/core";
import { useDisclosure, useInputState } from "@mantine/hooks";
import type { TablerIcon } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { Dialog } from "@/components/dialog/Dialog";
import { DialogForm } from "@/components/dialog/DialogForm";
import { whyNotAt } from "@/components/editor/bundleFiles";
import { IconButton } from "@/components/editor/IconButton";
import { VERBATIM } from "@/components/fields/verbatim";

type FormProps = { action: string; initial: string; isYaml: boolean; taken: string[]; onDone: (path: string) => void };
type Props = FormProps & { icon: TablerIcon; label: string; blocked: string | null };

/** Asks where a file is to go. */
export function PathButton({ icon, label, blocked, ...form }: Props) {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <IconButton icon={icon} label={label} blocked={blocked} onClick={open} />
      <Dialog title={label} opened={opened} onClose={close}>
        <PathForm {...form} />
      </Dialog>
    </>
  );
}

function PathForm({ action, initial, isYaml, taken, onDone }: FormProps) {
  const [path, setPath] = useInputState(initial);
  const placing = useMutation({
    async mutationFn(chosen: string) {
      const refusal = whyNotAt(chosen, taken);
      if (refusal) throw new Error(refusal);
      onDone(chosen);
    },
  });
  return (
    <DialogForm action={action} mutation={placing} values={path.trim()}>
      <TextInput
        label="Path"
        description={
          isYaml
            ? "Such as scripts/job.py. Steps find it under $SAYSO_SOURCE."
            : "From the project's root. A flow names the file by a locator, such as ./review.md."
        }
        data-autofocus
        {...VERBATIM}
        value={path}
        onChange={setPath}
      />
    </DialogForm>
  );
}
