import { Button } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import type { Insights } from "@/api/types";
import { formatCount } from "@/lib/plural";
import { type Behind, cost, duration, percent } from "./figures";
import classes from "./insights.module.css";

const FIRST_ROWS = 6;
// A request may belong to a child execution.
const WITH_CHILDREN = { children: "shown" };

export function Tables({ insights, behind }: { insights: Insights; behind: Behind }) {
  type Step = Insights["slowest_steps"][number];
  const step = (row: Step) => `${row.flow} › ${row.step}`;
  const ofFlow = (flow: string): Record<string, string> => {
    const isTrial = insights.flows.some((each) => each.trial && each.flow === flow);
    return isTrial ? { q: flow } : { flow };
  };
  const waits = (title: string, heading: string, rows: Insights["waiting_by_group"], prefix: string) => (
    <Ranking
      title={title}
      empty="No request was decided."
      headings={[heading, "Requests", "Mean", "Longest", "In all"]}
      rows={rows.map((row) => ({
        name: row.name,
        to: behind({ waited_for: prefix + row.name, ...WITH_CHILDREN }),
        size: row.total_seconds,
        cells: [formatCount(row.count), ...[row.mean_seconds, row.longest_seconds, row.total_seconds].map(duration)],
      }))}
    />
  );
  const spend = (
    heading: string,
    rows: Insights["spend_by_flow"],
    filter: (name: string) => Record<string, string>,
  ) => (
    <Ranking
      title={`Spend by ${heading.toLowerCase()}`}
      empty="No model was asked."
      headings={[heading, "Tokens", "Cost"]}
      rows={rows.map((row) => ({
        name: row.name,
        to: behind(filter(row.name)),
        size: row.usd ?? 0,
        cells: [formatCount(row.input_tokens + row.output_tokens), cost(row)],
      }))}
    />
  );
  return (
    <>
      <Ranking
        title="Flows"
        empty="No flow ran."
        headings={["Flow", "Runs", "Failed", "Failure rate", "Median", "95th percentile"]}
        rows={insights.flows.map((row) => ({
          name: row.flow,
          to: behind(ofFlow(row.flow)),
          size: row.runs,
          cells: [
            formatCount(row.runs),
            formatCount(row.failed),
            percent(row.failure_rate),
            duration(row.median_seconds),
            duration(row.p95_seconds),
          ],
          links: row.failed ? [undefined, behind({ ...ofFlow(row.flow), state: "Failed" })] : [],
        }))}
      />
      <div className={classes.pair}>
        <Ranking
          title="Slowest steps"
          empty="No step has run."
          headings={["Step", "Runs", "Mean", "Longest"]}
          rows={insights.slowest_steps.map((row) => ({
            name: step(row),
            to: behind({ flow: row.flow, ran_step: row.step }),
            size: row.mean_seconds,
            cells: [formatCount(row.runs), duration(row.mean_seconds), duration(row.longest_seconds)],
          }))}
        />
        <Ranking
          title="Flakiest steps"
          empty="No step failed and then succeeded."
          headings={["Step", "Runs", "Failed, then passed", "Share"]}
          rows={insights.flakiest_steps.map((row) => ({
            name: step(row),
            to: behind({ flow: row.flow, flaky_step: row.step }),
            size: row.flaky / row.runs,
            cells: [formatCount(row.runs), formatCount(row.flaky), percent(row.flaky / row.runs)],
          }))}
        />
      </div>
      <div className={classes.pair} id="waiting">
        {waits("Waiting by approver", "Approver", insights.waiting_by_approver, "user:")}
        {waits("Waiting by group", "Group or role", insights.waiting_by_group, "")}
      </div>
      <div className={classes.trio} id="spend">
        {spend("Flow", insights.spend_by_flow, ofFlow)}
        {spend("Agent", insights.spend_by_agent, (agent) => ({ agent }))}
        {spend("Model", insights.spend_by_model, (model) => ({ model }))}
      </div>
    </>
  );
}

type Row = { name: string; to: string; size: number; cells: string[]; links?: (string | undefined)[] };

/** A table whose rows are also bars, each as long as its `size`. */
function Ranking({ title, empty, headings, rows }: { title: string; empty: string; headings: string[]; rows: Row[] }) {
  const [showsAll, setShowsAll] = useState(false);
  const largest = Math.max(...rows.map(({ size }) => size)) || 1;
  return (
    <section className={classes.card} aria-label={title}>
      <h2>{title}</h2>
      {rows.length === 0 ? (
        <p>{empty}</p>
      ) : (
        <table>
          <thead>
            <tr>
              {headings.map((heading) => (
                <th key={heading} scope="col">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, showsAll ? undefined : FIRST_ROWS).map(({ name, to, size, cells, links }) => (
              <tr key={to}>
                <th scope="row">
                  <Link to={to} title={name} style={{ backgroundSize: `${(size / largest) * 100}% 100%` }}>
                    {name}
                  </Link>
                </th>
                {cells.map((cell, place) => (
                  <td key={headings[place + 1]}>{links?.[place] ? <Link to={links[place]}>{cell}</Link> : cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {rows.length > FIRST_ROWS && (
        <Button variant="subtle" color="gray" mt={4} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show fewer" : `Show ${rows.length - FIRST_ROWS} more`}
        </Button>
      )}
    </section>
  );
}
