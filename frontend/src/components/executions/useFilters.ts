import type { ExecutionFilter } from "@/api/executions";
import type { State } from "@/api/types";
import { labelPair } from "@/lib/labels";
import { startOfDay } from "@/lib/time";
import { useUrlState } from "@/lib/useUrlState";

export const STATES: State[] = ["Pending", "Running", "Waiting", "Succeeded", "Failed", "Cancelled"];

/** Those that are out of sight until they are asked for or in use. */
export const FURTHER = ["started_by", "input", "label", "trigger", "failed_step"] as const;
/** Those that only a link from Insights sets, with the words that their value follows. */
export const LINKED = {
  ran_step: "Ran the step",
  flaky_step: "Flaky in the step",
  waited_for: "Waited for",
  agent: "Ran the agent",
  model: "Asked the model",
};
export const LINKED_NAMES = Object.keys(LINKED) as (keyof typeof LINKED)[];
const NAMES = ["q", "flow", "state", "from", "to", "since", "until", "children", ...FURTHER, ...LINKED_NAMES] as const;

export type Filters = ReturnType<typeof useFilters>;

/**
 * The table's filters, kept in the address under the API's names. `from` and `to` are local days, and both count.
 * A link can give exact times in their place, as `since` and `until`.
 */
export function useFilters(ofFlow: string | undefined) {
  const [values, set] = useUrlState<(typeof NAMES)[number]>();
  const pair = (text: string | undefined) => (text?.includes("=") ? [text] : undefined);
  const query: ExecutionFilter = {
    q: values.q?.trim() || undefined,
    flow: values.flow,
    state: STATES.find((state) => state === values.state),
    input: pair(values.input),
    label: pair(labelPair(values.label ?? "")),
    started_by: values.started_by,
    trigger: values.trigger,
    failed_step: values.failed_step,
    ...Object.fromEntries(LINKED_NAMES.map((name) => [name, values[name]])),
    since: values.since ?? startOfDay(values.from ?? ""),
    until: values.until ?? startOfDay(values.to ?? "", 1),
  };
  const flow = ofFlow ?? query.flow;
  return {
    values,
    // One fan-out would otherwise bury all the rest. A flow's own list is whole, whoever called it.
    query: { ...query, flow, children: Boolean(flow || values.children) },
    set,
    clear: () => set(Object.fromEntries(NAMES.map((name) => [name, null]))),
    active: Object.values(query).some(Boolean),
    /** A filter that is half typed, and so not applied. */
    unfinished: (["input", "label"] as const).find((name) => values[name] && !query[name]),
  };
}
