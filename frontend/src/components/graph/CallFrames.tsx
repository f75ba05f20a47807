import { IconSitemap } from "@tabler/icons-react";
import { ViewportPortal } from "@xyflow/react";
import classes from "./CallFrames.module.css";
import type { Layout } from "./layout";

/** A frame around the steps of each nested flow. */
export function CallFrames({ calls }: Pick<Layout, "calls">) {
  return (
    <ViewportPortal>
      {calls.map(({ id, x, y, width, height }) => (
        <div key={id} className={classes.frame} style={{ left: x - width / 2, top: y - height / 2, width, height }}>
          <span title={`The nested flow ${id}`}>
            <IconSitemap size={13} aria-hidden />
            {id.split("/").at(-1)}
          </span>
        </div>
      ))}
    </ViewportPortal>
  );
}
