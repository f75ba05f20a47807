import type { ReactNode } from "react";
import { Link } from "react-router";
import classes from "./layout.module.css";

type Tab = { to: string; label: ReactNode; current: boolean };

/** On a phone the tabs may be a strip that is wider than the screen. Only the strip moves, and not the page. */
function centreInStrip(tab: HTMLElement | null) {
  const strip = tab?.parentElement;
  if (!strip) return;
  const offset = tab.getBoundingClientRect().left - strip.getBoundingClientRect().left;
  strip.scrollLeft += offset - (strip.clientWidth - tab.clientWidth) / 2;
}

/** Tabs that are links, so that each has its own address. */
export function LinkTabs({ label, tabs }: { label: string; tabs: Tab[] }) {
  return (
    <nav className={classes.tabs} aria-label={label}>
      {tabs.map((tab) => (
        <Link
          key={tab.to}
          ref={tab.current ? centreInStrip : undefined}
          to={tab.to}
          aria-current={tab.current ? "page" : undefined}
        >
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}
