import { ActionIcon } from "@mantine/core";
import { IconArrowsHorizontal, IconArrowsVertical, IconFocusCentered, IconMinus, IconPlus } from "@tabler/icons-react";
import { Panel, useReactFlow } from "@xyflow/react";
import classes from "./graph.module.css";
import type { Direction } from "./layout";

const SMOOTHLY = { duration: 150 };

type Props = { direction: Direction; onZoom: () => void; onRotate: () => void };

export function ZoomControls({ direction, onZoom, onRotate }: Props) {
  const [RotateIcon, rotateLabel] =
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
      <ActionIcon aria-label={rotateLabel} title={rotateLabel} onClick={onRotate}>
        <RotateIcon size={15} />
      </ActionIcon>
    </Panel>
  );
}
