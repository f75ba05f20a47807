import { useState } from "react";
import { useItems } from "@/api/items";
import type { AttemptId, State } from "@/api/types";
import { Loaded } from "@/components/feedback/Loaded";
import { Section } from "@/components/layout/Section";
import { BoxedList } from "@/components/list/BoxedList";
import { StateIcon } from "@/components/state/StateIcon";
import { StepProgress } from "@/components/state/StepProgress";
import { totalOf } from "@/lib/items";
import { formatCount } from "@/lib/plural";
import { ItemDetails } from "./ItemDetails";
import classes from "./items.module.css";
import { Pager } from "./Pager";

const FILTERS: State[] = ["Failed", "Waiting", "Running", "Succeeded", "Cancelled", "Skipped", "Pending"];

type Props = { attempt: AttemptId; counts: Record<string, number> };

/** The items of one pass over a list, a page at a time. If some have failed, those are what it opens on. */
export function Items({ attempt: { execution, step, n }, counts }: Props) {
  // With a filter, only the page before tells where a page starts.
  const [{ state, starts }, show] = useState<{ state?: State; starts: number[] }>({
    state: counts.Failed ? "Failed" : undefined,
    starts: [0],
  });
  const query = useItems({ execution, step, attempt: n, state, after: starts.at(-1) ?? 0 });
  const next = query.isPlaceholderData ? null : query.data?.next;
  const countOf = (each: State | undefined) => (each ? (counts[each] ?? 0) : totalOf(counts));

  function showPage(page: number) {
    show({ state, starts: page < starts.length ? starts.slice(0, page + 1) : [...starts, Number(next)] });
  }

  return (
    <Section title="Items">
      <StepProgress counts={counts} />
      <div className={classes.filters}>
        {[undefined, ...FILTERS.filter((each) => counts[each] || each === state)].map((each) => (
          <button
            key={each ?? "All"}
            type="button"
            aria-pressed={each === state}
            onClick={() => show({ state: each, starts: [0] })}
          >
            {each && <StateIcon state={each} size={14} decorative />}
            {each ?? "All"} <b>{formatCount(countOf(each))}</b>
          </button>
        ))}
        {(next || starts.length > 1 || query.isPlaceholderData) && (
          <Pager page={starts.length - 1} total={countOf(state)} hasNext={Boolean(next)} onPage={showPage} />
        )}
      </div>
      <Loaded query={query}>
        {({ items }) => (
          <BoxedList className={classes.items}>
            {items.map((item) => (
              <ItemDetails key={item.n} item={item} of={{ execution, step, n }} />
            ))}
            {items.length === 0 && <li className={classes.none}>None at the moment.</li>}
          </BoxedList>
        )}
      </Loaded>
    </Section>
  );
}
