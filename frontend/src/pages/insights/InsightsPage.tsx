import { IconChartBar } from "@tabler/icons-react";
import { lazy, Suspense } from "react";
import { Link } from "react-router";
import { insightsCsvUrl, useInsights } from "@/api/insights";
import type { Insights } from "@/api/types";
import { FlowFilter } from "@/components/executions/FilterBar";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { PageHeader } from "@/components/layout/PageHeader";
import { ScrollPane } from "@/components/layout/ScrollPane";
import { Toolbar } from "@/components/layout/Toolbar";
import { CsvButton } from "@/components/list/CsvButton";
import { DateFilter } from "@/components/list/DateFilter";
import { formatCount, plural } from "@/lib/plural";
import { startOfDay } from "@/lib/time";
import { useUrlState } from "@/lib/useUrlState";
import { useWorkspace } from "@/workspace";
import { type Behind, cost, duration, percent } from "./figures";
import classes from "./insights.module.css";
import { Tables } from "./Tables";

const Charts = lazy(async () => ({ default: (await import("./Charts")).Charts }));

export function InsightsPage() {
  const { workspace } = useWorkspace();
  const [{ flow, from, to }, set] = useUrlState<"flow" | "from" | "to">();
  const query = {
    flow,
    since: wholeDay(from),
    until: wholeDay(to, 1),
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  return (
    <>
      <PageHeader title="Insights">
        <CsvButton href={insightsCsvUrl(workspace, query)} />
      </PageHeader>
      <Toolbar>
        <FlowFilter value={flow} onChange={(flow) => set({ flow })} />
        <DateFilter from={from} to={to} onChange={set} unset="Last 30 days" />
      </Toolbar>
      <ScrollPane>
        <Loaded query={useInsights(query)}>{(insights) => <Report insights={insights} flow={flow} />}</Loaded>
      </ScrollPane>
    </>
  );
}

/** A date field also gives the years 0002, 0020 and 0202 while one is typed. */
function wholeDay(day = "", daysLater = 0) {
  return day > "1971" ? startOfDay(day, daysLater) : undefined;
}

function Report({ insights, flow }: { insights: Insights; flow: string | undefined }) {
  const { paths } = useWorkspace();
  const { since, until, total, waiting, spend, flows, waiting_by_approver } = insights;
  const behind: Behind = (filter) =>
    `${paths.executions}?${new URLSearchParams({ ...(flow && { flow }), since, until, ...filter })}`;

  if (flows.length + waiting.count + waiting_by_approver.length + spend.requests === 0) {
    return (
      <EmptyState icon={IconChartBar} title="Nothing ran in this period">
        Once flows have run, this page shows where time and money go. You can also choose other dates.
      </EmptyState>
    );
  }
  const headlines = [
    { name: "Runs", value: formatCount(total.runs), note: `${formatCount(total.succeeded)} succeeded`, to: behind({}) },
    {
      name: "Failure rate",
      value: percent(total.failure_rate),
      note: `${formatCount(total.failed)} failed`,
      to: behind({ state: "Failed" }),
    },
    {
      name: "Median duration",
      value: duration(total.median_seconds),
      note: `95% within ${duration(total.p95_seconds)}`,
      to: behind({}),
    },
    {
      name: "Mean wait for people",
      value: duration(waiting.count ? waiting.mean_seconds : null),
      note: plural(waiting.count, "request"),
      to: "#waiting",
    },
    {
      name: "Model spend",
      value: cost(spend),
      note: plural(spend.input_tokens + spend.output_tokens, "token"),
      to: "#spend",
    },
  ];
  return (
    <div className={classes.report}>
      <ul className={classes.headlines}>
        {headlines.map(({ name, value, note, to }) => {
          const words = (
            <>
              <small>{name}</small>
              <strong>{value}</strong>
              <small>{note}</small>
            </>
          );
          // The router would not scroll to a part of this page.
          return <li key={name}>{to.startsWith("#") ? <a href={to}>{words}</a> : <Link to={to}>{words}</Link>}</li>;
        })}
      </ul>
      <div className={classes.charts}>
        <Suspense>
          <Charts insights={insights} behind={behind} />
        </Suspense>
      </div>
      <Tables insights={insights} behind={behind} />
    </div>
  );
}
