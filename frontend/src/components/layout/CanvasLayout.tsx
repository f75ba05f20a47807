import { Box, CloseButton, Text, Title } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import type { ReactNode } from "react";
import type { GraphNode } from "@/api/types";
import { KindIcon } from "@/components/KindIcon";
import { kindLook } from "@/components/kinds";
import classes from "./CanvasLayout.module.css";

type Props = { canvas: ReactNode; focused: boolean; children: ReactNode };

/** A graph with a panel beside it. The panel is always there, so that choosing a step moves nothing. */
export function CanvasLayout({ canvas, focused, children }: Props) {
  return (
    <div className={classes.layout} data-focused={focused || undefined}>
      <div className={classes.canvas}>{canvas}</div>
      <aside className={classes.panel} aria-label={focused ? "Step" : "Summary"}>
        {children}
      </aside>
    </div>
  );
}

export function PanelBody({ children }: { children: ReactNode }) {
  return <div className={classes.body}>{children}</div>;
}

export function StepHeading({ node, badge, onClose }: { node: GraphNode; badge?: ReactNode; onClose: () => void }) {
  // In a dialog or a menu, Escape closes only that.
  useHotkeys([["Escape", ({ target }) => !(target as Element).closest("[role=dialog], [role=menu]") && onClose()]]);
  return (
    <div className={classes.heading}>
      <KindIcon kind={node.kind} />
      <Box flex={1} miw={0}>
        <Title order={2} fz="md" lh={1.25} lineClamp={1}>
          {node.id}
        </Title>
        <Text size="xs" c="dimmed">
          {kindLook(node.kind).label}
        </Text>
      </Box>
      {badge}
      <CloseButton aria-label="Close the step" onClick={onClose} />
    </div>
  );
}
