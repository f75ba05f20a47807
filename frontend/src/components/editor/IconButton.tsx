import { ActionIcon, type ActionIconProps, type ElementProps, Tooltip } from "@mantine/core";
import type { TablerIcon } from "@tabler/icons-react";

type Props = ActionIconProps &
  ElementProps<"button", keyof ActionIconProps> & {
    icon: TablerIcon;
    label: string;
    /** Why the button cannot be used, if it cannot. */
    blocked?: string | null;
  };

export function IconButton({ icon: Icon, label, blocked, onClick, ...props }: Props) {
  return (
    <Tooltip label={blocked ?? label}>
      <ActionIcon
        aria-label={label}
        aria-disabled={blocked ? true : undefined}
        opacity={blocked ? 0.4 : undefined}
        onClick={blocked ? undefined : onClick}
        {...props}
      >
        <Icon size={props.size === "sm" ? 14 : 16} aria-hidden />
      </ActionIcon>
    </Tooltip>
  );
}
