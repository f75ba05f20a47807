import type { ButtonProps } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { ReactNode } from "react";
import { GuardedButton } from "@/components/GuardedButton";
import { Dialog } from "./Dialog";

type Props = ButtonProps & { label: string; title?: string; blocked?: string | null; children: ReactNode };

/** A button that opens its children in a dialog. */
export function DialogButton({ label, title = label, blocked = null, children, ...button }: Props) {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <GuardedButton flex="none" {...button} blocked={blocked} onClick={open}>
        {label}
      </GuardedButton>
      <Dialog title={title} opened={opened} onClose={close}>
        {children}
      </Dialog>
    </>
  );
}
