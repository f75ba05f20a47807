import { NavLink } from "react-router";
import { useInboxCount } from "@/api/approvals";
import { useWorkspace } from "@/workspace";
import { SECTIONS } from "./sections";
import classes from "./shell.module.css";

export function Navigation() {
  const { paths } = useWorkspace();
  const waiting = useInboxCount();
  return (
    <nav className={classes.navigation} aria-label="Main">
      {SECTIONS.map(({ path, label, icon: Icon }) => (
        <NavLink key={path} to={paths[path]}>
          <Icon size={17} aria-hidden />
          {label}
          {path === "inbox" && waiting && <span className={classes.count}>{waiting}</span>}
        </NavLink>
      ))}
    </nav>
  );
}
