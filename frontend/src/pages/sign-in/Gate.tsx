import type { ReactNode } from "react";
import { useSession } from "@/api/session";
import { Loaded } from "@/components/feedback/Loaded";
import logo from "@/theme/logo.svg";
import classes from "./Gate.module.css";

type Props = { title: string; lead: string; onSubmit: () => void; children: ReactNode; footer?: ReactNode };

/** A form on a page of its own, outside any workspace. It waits for the session, whose answer brings the CSRF cookie. */
export function Gate({ title, lead, onSubmit, children, footer }: Props) {
  return (
    <Loaded query={useSession()}>
      {() => (
        <main className={classes.gate}>
          <title>{title}</title>
          <img src={logo} alt="" width={44} height={44} />
          <h1>{title}</h1>
          <p>{lead}</p>
          <form
            onSubmit={(event) => {
              event.preventDefault();
              onSubmit();
            }}
          >
            {children}
          </form>
          {footer && <footer>{footer}</footer>}
        </main>
      )}
    </Loaded>
  );
}
