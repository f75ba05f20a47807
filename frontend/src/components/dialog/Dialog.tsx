import { Modal } from "@mantine/core";
import { createContext, type ReactNode, use } from "react";

const CloseContext = createContext<(() => void) | null>(null);

type Props = { title: string; opened: boolean; onClose: () => void; children: ReactNode };

/** A dialog's content exists only while the dialog is open, so a form in it starts afresh each time. */
export function Dialog({ children, ...modal }: Props) {
  return (
    // A stray click must not lose a half-filled form, or a token that is shown once.
    <Modal {...modal} size={480} closeOnClickOutside={false}>
      <CloseContext value={modal.onClose}>{children}</CloseContext>
    </Modal>
  );
}

export function useCloseDialog(): () => void {
  const close = use(CloseContext);
  if (!close) throw new Error("useCloseDialog is used outside a dialog.");
  return close;
}
