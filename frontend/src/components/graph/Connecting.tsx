/** Dragging from one step to another. */
import { IconPlus } from "@tabler/icons-react";
import { type ConnectionLineComponentProps, getBezierPath, Handle, Position, useConnection } from "@xyflow/react";
import { whyNotConnect } from "@/lib/steps";
import { useGraphView } from "./context";
import classes from "./editing.module.css";
import { pointBelow } from "./elements";

/** Where a step's edges begin. Pressed, it adds a step; dragged, it connects one. */
export function Outlet({ id, position }: { id: string; position: Position }) {
  const { edits, selected } = useGraphView();
  return (
    <Handle
      type="source"
      position={position}
      className={classes.outlet}
      isConnectable={Boolean(edits)}
      isConnectableEnd={false}
    >
      {edits && (
        <button
          type="button"
          className={classes.round}
          data-shown={id === selected || undefined}
          aria-label={`Add a step after ${id}`}
          title="Click to add a step, or drag to connect one"
          tabIndex={-1}
          onClick={({ currentTarget }) => edits.add({ after: id }, pointBelow(currentTarget))}
        >
          <IconPlus size={13} aria-hidden />
        </button>
      )}
    </Handle>
  );
}

/** During a drag it covers its step, so that all of the step takes the drop or says why it will not. */
export function DropZone({ id }: { id: string }) {
  const { nodes } = useGraphView();
  const from = useConnection((connection) => connection.fromNode?.id);
  const refusal = from === undefined || from === id ? null : whyNotConnect(nodes, from, id);
  return (
    <Handle
      id="whole"
      type="target"
      position={Position.Top}
      className={classes.dropZone}
      isConnectableStart={false}
      data-open={(from !== undefined && from !== id) || undefined}
      data-refused={refusal ? true : undefined}
    >
      {refusal && <span>{refusal}</span>}
    </Handle>
  );
}

export function ConnectionLine({
  fromX,
  fromY,
  toX,
  toY,
  fromPosition,
  toNode,
  connectionStatus,
}: ConnectionLineComponentProps) {
  const [path] = getBezierPath({
    sourceX: fromX,
    sourceY: fromY,
    sourcePosition: fromPosition,
    targetX: toX,
    targetY: toY,
    targetPosition: fromPosition === Position.Bottom ? Position.Top : Position.Left,
  });
  return (
    <path d={path} className={classes.line} data-refused={(toNode && connectionStatus !== "valid") || undefined} />
  );
}
