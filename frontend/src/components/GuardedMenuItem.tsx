import { Menu, type MenuItemProps, Tooltip } from "@mantine/core";

type Props = MenuItemProps & {
  /** Why the item cannot be used, or null if it can. */
  blocked: string | null;
  onClick: () => void;
};

/** A menu item that says why it is disabled. The arrow keys still reach it, and so the reason. */
export function GuardedMenuItem({ blocked, onClick, ...props }: Props) {
  if (!blocked) return <Menu.Item {...props} onClick={onClick} />;
  return (
    <Tooltip label={blocked}>
      <Menu.Item {...props} aria-disabled closeMenuOnClick={false} c="var(--text-faint)" />
    </Tooltip>
  );
}
