import { IconLock } from "@tabler/icons-react";
import { Fragment } from "react";
import { NavLink, useParams } from "react-router";
import { SETTINGS_TABS, type SettingsTab } from "@/shell/sections";
import { useWorkspace } from "@/workspace";
import classes from "./SettingsPage.module.css";

/** On a phone the tabs are a strip that is wider than the screen. */
function reveal(link: HTMLElement | null) {
  link?.scrollIntoView({ block: "nearest", inline: "center" });
}

export function SettingsNavigation({ locks }: { locks: Partial<Record<SettingsTab, string | null>> }) {
  const { paths } = useWorkspace();
  const current = useParams().tab;
  return (
    <nav className={classes.navigation} aria-label="Settings">
      {SETTINGS_TABS.map(({ tab, label, group }, index) => (
        <Fragment key={tab}>
          {group !== SETTINGS_TABS[index - 1]?.group && <small>{group}</small>}
          <NavLink to={paths.settingsTab(tab)} ref={tab === current ? reveal : undefined}>
            {label}
            {locks[tab] && <IconLock size={13} aria-label="Locked" />}
          </NavLink>
        </Fragment>
      ))}
    </nav>
  );
}
