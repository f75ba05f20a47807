import { ActionIcon } from "@mantine/core";
import { IconFocusCentered, IconMinus, IconPlus } from "@tabler/icons-react";
import { Panel, useReactFlow } from "@xyflow/react";
import classes from "./graph.module.css";

const SMOOTHLY = { duration: 150 };

export function ZoomControls() {
  const { zoomIn, zoomOut, fitView } = useReactFlow();
  return (
    <Panel position="bottom-left" className={classes.controls}>
      <ActionIcon aria-label="Zoom out" onClick={() => zoomOut(SMOOTHLY)}>
        <IconMinus size={15} />
      </ActionIcon>
      <ActionIcon aria-label="Zoom in" onClick={() => zoomIn(SMOOTHLY)}>
        <IconPlus size={15} />
      </ActionIcon>
      <ActionIcon aria-label="Show the whole graph" onClick={() => fitView({ ...SMOOTHLY, maxZoom: 1 })}>
        <IconFocusCentered size={15} />
      </ActionIcon>
    </Panel>
  );
}
