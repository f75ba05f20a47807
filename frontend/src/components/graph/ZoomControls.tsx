import { ActionIcon } from "@mantine/core";
import { IconArrowsHorizontal, IconArrowsVertical, IconFocusCentered, IconMinus, IconPlus } from "@tabler/icons-react";
import { Panel, useReactFlow } from "@xyflow/react";
import classes from "./graph.module.css";
import type { Direction } from "./layout";

const SMOOTHLY = { duration: 150 };

type Props = { direction: Direction; onZoom: () => void; onTurn: () => void };

export function ZoomControls({ direction, onZoom, onTurn }: Props) {
  const [TurnIcon, turn] =
    direction === "down" ? [IconArrowsHorizontal, "Lay out sideways"] : [IconArrowsVertical, "Lay out downward"];
  const { zoomIn, zoomOut, fitView } = useReactFlow();

  function zoom(action: typeof zoomIn) {
    onZoom();
    void action(SMOOTHLY);
  }

  return (
    <Panel position="bottom-left" className={classes.controls}>
      <ActionIcon aria-label="Zoom out" onClick={() => zoom(zoomOut)}>
        <IconMinus size={15} />
      </ActionIcon>
      <ActionIcon aria-label="Zoom in" onClick={() => zoom(zoomIn)}>
        <IconPlus size={15} />
      </ActionIcon>
      <ActionIcon
        aria-label="Show the whole graph"
        title="Show the whole graph"
        onClick={() => fitView({ ...SMOOTHLY, maxZoom: 1 })}
      >
        <IconFocusCentered size={15} />
      </ActionIcon>
      <ActionIcon aria-label={turn} title={turn} onClick={onTurn}>
        <TurnIcon size={15} />
      </ActionIcon>
    </Panel>
  );
}
