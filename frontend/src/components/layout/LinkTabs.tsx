import type { ReactNode } from "react";
import { Link } from "react-router";
import classes from "./layout.module.css";

type Tab = { to: string; label: ReactNode; current: boolean };

/** Tabs that are links, so that each has its own address. */
export function LinkTabs({ label, tabs }: { label: string; tabs: Tab[] }) {
  return (
    <nav className={classes.tabs} aria-label={label}>
      {tabs.map((tab) => (
        <Link key={tab.to} to={tab.to} aria-current={tab.current ? "page" : undefined}>
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}
