import { IconPlus, IconX } from "@tabler/icons-react";
import { type Edge, EdgeLabelRenderer, type EdgeProps } from "@xyflow/react";
import { type KeyboardEvent, useRef, useState } from "react";
import { LOOKS } from "@/components/state/looks";
import { type GraphEdits, useGraphView } from "./context";
import editing from "./editing.module.css";
import { pointBelow } from "./elements";
import classes from "./graph.module.css";
import type { Layout } from "./layout";

export type PlacedEdge = Edge<Layout["edges"][number]>;

export function NeedEdge({ source, target, data }: EdgeProps<PlacedEdge>) {
  const { nodes, steps, selected, edits } = useGraphView();
  const state = steps?.[target]?.state;
  return (
    <>
      <path
        d={data?.path}
        className={classes.edge}
        data-tone={state && LOOKS[state].tone}
        data-state={state}
        data-run-on={nodes.find(({ id }) => id === target)?.run_on ?? undefined}
        data-selected={selected === source || selected === target || undefined}
      />
      {edits && data && <EdgeTools edge={data} edits={edits} />}
    </>
  );
}

/** Shown while the edge is pointed at, or after a click on it. The keyboard has the step's Needs field instead. */
function EdgeTools({ edge: { from, to, path, middle }, edits }: { edge: Layout["edges"][number]; edits: GraphEdits }) {
  const [pointed, setPointed] = useState(false);
  const [held, setHeld] = useState(false);
  const cut = useRef<HTMLButtonElement>(null);
  const shown = pointed || held;

  function onKeyDown({ key }: KeyboardEvent) {
    if (key === "Delete" || key === "Backspace") edits.disconnect(from, to);
  }

  return (
    <g onPointerEnter={() => setPointed(true)} onPointerLeave={() => setPointed(false)}>
      {shown && <path d={path} className={editing.pointed} />}
      <path
        d={path}
        className={`${editing.reach} nopan`}
        onPointerUp={() => cut.current?.focus({ preventScroll: true })}
        onPointerDown={(event) => event.preventDefault()}
      />
      {shown && (
        <EdgeLabelRenderer>
          <div className={`${editing.tools} nopan`} style={{ left: middle.x, top: middle.y }}>
            <button
              type="button"
              className={editing.round}
              aria-label={`Add a step between ${from} and ${to}`}
              title="Add a step here"
              onClick={({ currentTarget }) => edits.add({ after: from, before: to }, pointBelow(currentTarget))}
            >
              <IconPlus size={13} aria-hidden />
            </button>
            <button
              ref={cut}
              type="button"
              className={editing.round}
              aria-label={`Disconnect ${to} from ${from}`}
              title="Disconnect"
              onClick={() => edits.disconnect(from, to)}
              onKeyDown={onKeyDown}
              onFocus={() => setHeld(true)}
              onBlur={() => setHeld(false)}
            >
              <IconX size={13} aria-hidden />
            </button>
          </div>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}
