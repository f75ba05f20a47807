import { Menu } from "@mantine/core";
import { IconCheck, IconPlus, IconSelector } from "@tabler/icons-react";
import { Link, useNavigate } from "react-router";
import type { Session } from "@/api/types";
import { GuardedMenuItem } from "@/components/GuardedMenuItem";
import { pathsIn } from "@/paths";
import logo from "@/theme/logo.svg";
import { useWorkspace } from "@/workspace";
import classes from "./shell.module.css";

export function WorkspaceMenu({ session }: { session: Session }) {
  const { workspace } = useWorkspace();
  const navigate = useNavigate();
  return (
    <Menu position="bottom-start" width={260}>
      <Menu.Target>
        <button type="button" className={classes.workspace} aria-label={`Workspace: ${workspace}`}>
          <img src={logo} alt="" width={22} height={22} />
          <span>{workspace}</span>
          <IconSelector size={14} aria-hidden />
        </button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>Workspaces</Menu.Label>
        {session.workspaces.map(({ name }) => (
          <Menu.Item
            key={name}
            component={Link}
            to={pathsIn(name).inbox}
            rightSection={name === workspace && <IconCheck size={14} aria-label="Current" />}
          >
            {name}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <GuardedMenuItem
          blocked={session.is_owner ? null : "Only an owner of this server can create a workspace."}
          leftSection={<IconPlus size={15} aria-hidden />}
          onClick={() => navigate("/new-workspace")}
        >
          New workspace
        </GuardedMenuItem>
      </Menu.Dropdown>
    </Menu>
  );
}
