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

export function PanelHeader({ children }: { children: ReactNode }) {
  return <header className={classes.heading}>{children}</header>;
}

export function PanelTitle({ note, children }: { note: string; children: string }) {
  return (
    <Box flex={1} miw={0}>
      <Title order={2} fz="md" lh={1.25} lineClamp={1} title={children}>
        {children}
      </Title>
      <Text size="xs" c="dimmed" truncate>
        {note}
      </Text>
    </Box>
  );
}

export function StepHeading({ node, badge, onClose }: { node: GraphNode; badge?: ReactNode; onClose: () => void }) {
  // In a dialog or a menu, Escape closes only that.
  useHotkeys([["Escape", ({ target }) => !(target as Element).closest("[role=dialog], [role=menu]") && onClose()]]);
  return (
    <PanelHeader>
      <KindIcon kind={node.kind} />
      <PanelTitle note={kindLook(node.kind).label}>{node.id}</PanelTitle>
      {badge}
      <CloseButton aria-label="Close the step" onClick={onClose} />
    </PanelHeader>
  );
}
