import { ActionIcon, Button, Menu } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconChevronDown, IconDots } from "@tabler/icons-react";
import { type ReactNode, useRef, useState } from "react";
import { GuardedMenuItem } from "@/components/GuardedMenuItem";
import { Dialog } from "./Dialog";

export type DialogAction = {
  label: string;
  title: string;
  danger?: boolean;
  blocked?: string | null;
  dialog: ReactNode;
};

type Props = {
  subject: string;
  /** Words for the button, in place of its dots. */
  label?: string;
  actions: DialogAction[];
  blocked?: string | null;
};

/** What can be done to `subject`. Each action opens a dialog. */
export function DialogMenu({ subject, label, actions, blocked = null }: Props) {
  const button = useRef<HTMLButtonElement>(null);
  const [chosen, setChosen] = useState<DialogAction>();
  const [opened, { open, close }] = useDisclosure();

  function choose(action: DialogAction) {
    // A dialog gives the focus back to what had it, and the menu's item will be gone by then.
    button.current?.focus();
    setChosen(action);
    open();
  }

  return (
    <>
      <Menu position="bottom-end" width={200} returnFocus={!opened}>
        <Menu.Target>
          {label ? (
            <Button ref={button} variant="default" rightSection={<IconChevronDown size={14} aria-hidden />}>
              {label}
            </Button>
          ) : (
            <ActionIcon ref={button} aria-label={`Actions for ${subject}`}>
              <IconDots size={16} aria-hidden />
            </ActionIcon>
          )}
        </Menu.Target>
        <Menu.Dropdown>
          {actions.map((action) => (
            <GuardedMenuItem
              key={action.label}
              blocked={action.blocked ?? blocked}
              c={action.danger ? "var(--danger)" : undefined}
              onClick={() => choose(action)}
            >
              {action.label}
            </GuardedMenuItem>
          ))}
        </Menu.Dropdown>
      </Menu>
      <Dialog title={chosen?.title ?? ""} opened={opened} onClose={close}>
        {chosen?.dialog}
      </Dialog>
    </>
  );
}
