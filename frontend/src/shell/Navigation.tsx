import { Link, useLocation } from "react-router";
import { useInboxCount } from "@/api/approvals";
import { useWorkspace } from "@/workspace";
import { SECTIONS } from "./sections";
import classes from "./shell.module.css";

export function Navigation() {
  const { paths } = useWorkspace();
  const waiting = useInboxCount();
  const { pathname } = useLocation();
  const isIn = (page: string) => `${pathname}/`.startsWith(`${page}/`);
  // Something new has an address of its own, and still belongs to its list.
  const current = isIn(paths.newFlow) ? "flows" : isIn(paths.newAgent) ? "agents" : null;
  return (
    <nav className={classes.navigation} aria-label="Main">
      {SECTIONS.map(({ path, label, icon: Icon }) => (
        <Link key={path} to={paths[path]} aria-current={path === current || isIn(paths[path]) ? "page" : undefined}>
          <Icon size={17} aria-hidden />
          {label}
          {path === "inbox" && waiting && <span className={classes.count}>{waiting}</span>}
        </Link>
      ))}
    </nav>
  );
}
