import { Menu, useMantineColorScheme } from "@mantine/core";
import { IconCheck, IconDeviceDesktop, IconLogout, IconMoon, IconSun, IconUser } from "@tabler/icons-react";
import { Link } from "react-router";
import { useSignOut } from "@/api/session";
import { FailureNotice } from "@/components/feedback/Notice";
import { A_ROLE, useWorkspace } from "@/workspace";
import { DraftsAtStake } from "./DraftsAtStake";
import classes from "./shell.module.css";

const THEMES = [
  { scheme: "auto", label: "System", icon: IconDeviceDesktop },
  { scheme: "light", label: "Light", icon: IconSun },
  { scheme: "dark", label: "Dark", icon: IconMoon },
] as const;

export function AccountMenu() {
  const { username, role, paths } = useWorkspace();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  const signOut = useSignOut(username);

  return (
    <Menu position="top-start" width={260}>
      <Menu.Target>
        <button
          type="button"
          className={classes.account}
          aria-label={`Account: ${username}`}
          data-initial={username.charAt(0)}
        >
          <span>{username}</span>
        </button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>
          Signed in as {username}, {A_ROLE[role]} here
        </Menu.Label>
        <Menu.Divider />
        <Menu.Label>Theme</Menu.Label>
        {THEMES.map(({ scheme, label, icon: Icon }) => (
          <Menu.Item
            key={scheme}
            leftSection={<Icon size={15} aria-hidden />}
            rightSection={scheme === colorScheme && <IconCheck size={14} aria-label="Current" />}
            onClick={() => setColorScheme(scheme)}
          >
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item component={Link} to={paths.settingsTab("account")} leftSection={<IconUser size={15} aria-hidden />}>
          Your account
        </Menu.Item>
        <Menu.Item
          leftSection={<IconLogout size={15} aria-hidden />}
          closeMenuOnClick={false}
          onClick={() => signOut.mutate()}
        >
          Sign out
          <DraftsAtStake username={username} />
        </Menu.Item>
        <FailureNotice error={signOut.error} />
      </Menu.Dropdown>
    </Menu>
  );
}
