import type { ExecutionFilter } from "@/api/executions";
import type { State } from "@/api/types";
import { startOfDay } from "@/lib/time";
import { useUrlState } from "@/lib/useUrlState";

export const STATES: State[] = ["Pending", "Running", "Waiting", "Succeeded", "Failed", "Cancelled"];

const NONE = { flow: null, state: null, started_by: null, from: null, to: null, children: null };

export type Filters = ReturnType<typeof useFilters>;

/** The table's filters, kept in the address. `from` and `to` are local days, and both count. */
export function useFilters(ofFlow: string | undefined) {
  const [values, set] = useUrlState<keyof typeof NONE>();
  const query: ExecutionFilter = {
    flow: values.flow,
    state: STATES.find((state) => state === values.state),
    started_by: values.started_by,
    since: startOfDay(values.from ?? ""),
    until: startOfDay(values.to ?? "", 1),
  };
  const flow = ofFlow ?? query.flow;
  return {
    values,
    // One fan-out would otherwise bury all the rest. A flow's own list is whole, whoever called it.
    query: { ...query, flow, children: Boolean(flow || values.children) },
    set,
    clear: () => set(NONE),
    active: Object.values(query).some(Boolean),
  };
}
