import { useMemo, useRef, useState } from "react";
import { type Direction, layOut, type Structure } from "./layout";

/** The first layout picks a direction, and edits keep it until the person rotates the graph. */
export function useLayout(nodes: Structure) {
  // As text, the structure compares equal across answers, so nothing else can cause a new layout.
  const structure = JSON.stringify(
    nodes.map(({ id, needs, restart_from, call }) => ({ id, needs, restart_from, call })),
  );
  const picked = useRef<Direction>(undefined);
  const [rotated, setRotated] = useState<Direction>();

  const layout = useMemo(() => {
    const made = layOut(JSON.parse(structure), rotated ?? picked.current);
    picked.current = made.direction;
    return made;
  }, [structure, rotated]);

  return { layout, rotate: () => setRotated(layout.direction === "down" ? "right" : "down") };
}
