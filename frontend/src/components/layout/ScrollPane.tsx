import { type ComponentProps, useLayoutEffect, useRef } from "react";
import { useLocation, useNavigationType } from "react-router";
import classes from "./layout.module.css";

/** Takes the height that is left, and scrolls within it. */
export function ScrollPane(props: Omit<ComponentProps<"div">, "className">) {
  return <div className={classes.scroll} {...props} />;
}

// By entry of the browser's history. The browser restores only the window's own scroll.
const positions = new Map<string, number>();

/** A page's main list, which Back finds scrolled as it was left. It is `ready` once its rows are there. */
export function ListPane({ ready, children }: { ready: boolean; children: ComponentProps<"div">["children"] }) {
  const pane = useRef<HTMLDivElement>(null);
  const { key } = useLocation();
  const isBack = useNavigationType() === "POP";
  useLayoutEffect(() => {
    if (!(pane.current && ready)) return;
    if (isBack) pane.current.scrollTop = positions.get(key) ?? 0;
    else positions.set(key, pane.current.scrollTop);
  }, [key, isBack, ready]);
  return (
    <ScrollPane ref={pane} onScroll={({ currentTarget }) => ready && positions.set(key, currentTarget.scrollTop)}>
      {children}
    </ScrollPane>
  );
}
