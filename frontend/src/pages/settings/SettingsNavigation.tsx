import { IconLock } from "@tabler/icons-react";
import { Fragment } from "react";
import { NavLink, useParams } from "react-router";
import { centreInStrip } from "@/components/layout/LinkTabs";
import { SETTINGS_TABS, type SettingsTab } from "@/shell/sections";
import { useWorkspace } from "@/workspace";
import classes from "./SettingsPage.module.css";

export function SettingsNavigation({ locks }: { locks: Partial<Record<SettingsTab, string | null>> }) {
  const { paths } = useWorkspace();
  const current = useParams().tab;
  return (
    <nav className={classes.navigation} aria-label="Settings">
      {SETTINGS_TABS.map(({ tab, label, group }, index) => (
        <Fragment key={tab}>
          {group !== SETTINGS_TABS[index - 1]?.group && <small>{group}</small>}
          <NavLink to={paths.settingsTab(tab)} ref={tab === current ? centreInStrip : undefined}>
            {label}
            {locks[tab] && <IconLock size={13} aria-label="Locked" />}
          </NavLink>
        </Fragment>
      ))}
    </nav>
  );
}
