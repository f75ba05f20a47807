import { useEffect, useMemo, useState } from "react";
import { useExecutionsNamed } from "@/api/executions";
import { useItemPages } from "@/api/items";
import type { Execution, State } from "@/api/types";
import { hasEnded } from "@/components/state/looks";
import { restartsOf } from "../attempts";
import { layOutAxis } from "./axis";
import { timeOf } from "./bars";
import { criticalPath } from "./criticalPath";
import { rowsOf } from "./rows";
import { useFolding } from "./useFolding";

const RUNNING_TICK_MS = 250;
const WAITING_TICK_MS = 1000;

/** All that the timeline draws. As time passes, only the axis is laid out again. */
export function useTimeline(execution: Execution) {
  const folding = useFolding();
  const { lists } = folding;
  const children = useExecutionsNamed(folding.children);
  const pages = useItemPages(lists);
  const rows = useMemo(() => rowsOf(execution, { children, lists, pages }), [execution, children, lists, pages]);
  const path = useMemo(() => criticalPath(execution), [execution]);
  const now = useClock(execution.status.state);

  const activities = rows.flatMap(({ bars }) => bars);
  const start = timeOf(execution.status.created_at);
  // This browser's clock may be behind the server's.
  const lastActivity = activities.reduce(
    (last, { from, to }) => Math.max(last, Number.isFinite(to) ? to : from),
    start + 1,
  );
  const end = Math.max(lastActivity, execution.status.finished_at ? timeOf(execution.status.finished_at) : now);

  return {
    rows,
    path,
    end,
    axis: layOutAxis(activities, start, end),
    restarts: restartsOf(execution),
    folding,
  };
}

function useClock(state: State): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (hasEnded(state)) return;
    const timer = setInterval(() => setNow(Date.now()), state === "Running" ? RUNNING_TICK_MS : WAITING_TICK_MS);
    return () => clearInterval(timer);
  }, [state]);
  return now;
}
