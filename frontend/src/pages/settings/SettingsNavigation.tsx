import {
  IconBell,
  IconCoins,
  IconCpu,
  IconDatabase,
  IconHistory,
  IconKey,
  IconLock,
  IconMail,
  IconPassword,
  IconPlug,
  IconRobot,
  IconServer,
  IconStack2,
  IconUser,
  IconUserCircle,
  IconUsersGroup,
  IconVariable,
  type TablerIcon,
} from "@tabler/icons-react";
import { Fragment } from "react";
import { NavLink } from "react-router";
import { SETTINGS_TABS, type SettingsTab } from "@/shell/sections";
import { useWorkspace } from "@/workspace";
import classes from "./SettingsPage.module.css";

const ICONS: Record<SettingsTab, TablerIcon> = {
  account: IconUserCircle,
  messages: IconMail,
  tokens: IconKey,
  members: IconUser,
  groups: IconUsersGroup,
  "service-accounts": IconRobot,
  "mcp-servers": IconPlug,
  secrets: IconPassword,
  variables: IconVariable,
  environments: IconStack2,
  runners: IconServer,
  drives: IconDatabase,
  providers: IconCpu,
  budget: IconCoins,
  notifications: IconBell,
  audit: IconHistory,
};

export function SettingsNavigation({ locks }: { locks: Partial<Record<SettingsTab, string | null>> }) {
  const { paths } = useWorkspace();
  return (
    <nav className={classes.navigation} aria-label="Settings">
      {SETTINGS_TABS.map(({ tab, label, group }, index) => {
        const Icon = ICONS[tab];
        return (
          <Fragment key={tab}>
            {group !== SETTINGS_TABS[index - 1]?.group && <small>{group}</small>}
            <NavLink to={paths.settingsTab(tab)}>
              <Icon size={16} aria-hidden />
              <span>{label}</span>
              {locks[tab] && <IconLock size={13} aria-label="Locked" />}
            </NavLink>
          </Fragment>
        );
      })}
    </nav>
  );
}
