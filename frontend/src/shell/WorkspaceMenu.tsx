import { Menu } from "@mantine/core";
import { IconCheck, IconSelector } from "@tabler/icons-react";
import { Link } from "react-router";
import type { Session } from "@/api/types";
import { pathsIn } from "@/paths";
import logo from "@/theme/logo.svg";
import { useWorkspace } from "@/workspace";
import classes from "./shell.module.css";

export function WorkspaceMenu({ workspaces }: Pick<Session, "workspaces">) {
  const { workspace } = useWorkspace();
  return (
    <Menu position="bottom-start" width={220}>
      <Menu.Target>
        <button type="button" className={classes.workspace} aria-label={`Workspace: ${workspace}`}>
          <img src={logo} alt="" width={22} height={22} />
          <span>{workspace}</span>
          <IconSelector size={14} aria-hidden />
        </button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>Workspaces</Menu.Label>
        {workspaces.map(({ name }) => (
          <Menu.Item
            key={name}
            component={Link}
            to={pathsIn(name).inbox}
            rightSection={name === workspace && <IconCheck size={14} aria-label="Current" />}
          >
            {name}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
