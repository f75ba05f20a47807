import { useComputedColorScheme } from "@mantine/core";
import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  type ChartDataset,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from "chart.js";
import { useEffect, useEffectEvent, useRef } from "react";
import { useNavigate } from "react-router";
import type { Insights } from "@/api/types";
import { formatCount } from "@/lib/plural";
import { type Behind, duration, percent } from "./figures";
import classes from "./insights.module.css";

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
);

type Point = Insights["series"][number];
type Line = { label: string; colour: string; of: (point: Point) => number | null };
type Drawing = {
  title: string;
  type: "bar" | "line";
  lines: Line[];
  format: (value: number) => string;
  filter?: Record<string, string>;
};

const DRAWINGS: Drawing[] = [
  {
    title: "Runs",
    type: "bar",
    format: formatCount,
    lines: [
      { label: "Failed", colour: "--danger", of: (point) => point.failed },
      { label: "Succeeded", colour: "--success", of: (point) => point.succeeded },
      { label: "Other", colour: "--text-faint", of: (point) => point.runs - point.succeeded - point.failed },
    ],
  },
  {
    title: "Failure rate",
    type: "line",
    format: percent,
    filter: { state: "Failed" },
    lines: [{ label: "Failed", colour: "--danger", of: (point) => point.failure_rate }],
  },
  {
    title: "Duration",
    type: "line",
    format: duration,
    lines: [
      { label: "Median", colour: "--accent", of: (point) => point.median_seconds },
      { label: "95th percentile", colour: "--text-faint", of: (point) => point.p95_seconds },
    ],
  },
];

// Seconds between the ticks of a duration's axis, where powers of ten would give such times as 3m 20s.
const ROUND_TIMES = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 21_600, 43_200, 86_400, 172_800];

function roundStep(series: Point[]) {
  const longest = Math.max(...series.map((point) => point.p95_seconds ?? 0));
  return longest > 40 ? ROUND_TIMES.find((step) => step * 4 >= longest) : undefined;
}

const DAY = { month: "short", day: "numeric" } as const;
const TIMES: Record<Insights["grain"], Intl.DateTimeFormatOptions> = {
  hour: { weekday: "short", hour: "numeric", minute: "2-digit" },
  day: DAY,
  week: DAY,
  month: { year: "numeric", month: "short" },
};

type Props = { insights: Insights; behind: Behind };

export function Charts(props: Props) {
  // A canvas keeps the colours in which it was drawn.
  const scheme = useComputedColorScheme();
  return DRAWINGS.map((drawing) => <OverTime key={drawing.title + scheme} drawing={drawing} {...props} />);
}

function OverTime({ drawing, insights: { series, grain }, behind }: Props & { drawing: Drawing }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const navigate = useNavigate();
  const open = useEffectEvent(({ since, until }: Point) => navigate(behind({ since, until, ...drawing.filter })));

  useEffect(() => {
    const element = canvas.current;
    if (!element) return;
    const { type, lines, format } = drawing;
    const colour = (name: string) => {
      element.style.color = `var(${name})`;
      return getComputedStyle(element).color;
    };
    Chart.defaults.font.family = getComputedStyle(element).fontFamily;
    const stacked = type === "bar";
    const ticks = { color: colour("--text-dim"), maxTicksLimit: 5, maxRotation: 0 };
    const datasets: ChartDataset<"bar" | "line", (number | null)[]>[] = lines.map((line) => ({
      label: line.label,
      data: series.map(line.of),
      backgroundColor: colour(line.colour),
      borderColor: colour(line.colour),
    }));
    const chart = new Chart(element, {
      type,
      data: { labels: series.map(({ since }) => new Date(since).toLocaleString(undefined, TIMES[grain])), datasets },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "index", intersect: false },
        datasets: { bar: { maxBarThickness: 28 }, line: { borderWidth: 2, pointRadius: 1.5, clip: 4 } },
        onClick: (_event, [nearest]) => {
          const point = nearest && series[nearest.index];
          if (point) void open(point);
        },
        scales: {
          x: { stacked, ticks, grid: { display: false }, border: { color: colour("--line-strong") } },
          y: {
            stacked,
            beginAtZero: true,
            ticks: {
              ...ticks,
              precision: stacked ? 0 : undefined,
              stepSize: format === duration ? roundStep(series) : undefined,
              callback: (value) => (value ? format(Number(value)) : "0"),
            },
            grid: { color: colour("--line") },
            border: { display: false },
          },
        },
        plugins: {
          legend: { position: "bottom", labels: { color: ticks.color, boxWidth: 8, boxHeight: 8 } },
          tooltip: {
            callbacks: {
              label: ({ dataset, parsed }) => `${dataset.label}: ${parsed.y === null ? "none" : format(parsed.y)}`,
            },
          },
        },
      },
    });
    return () => chart.destroy();
  }, [drawing, series, grain]);

  const title = `${drawing.title} by ${grain}`;
  return (
    <section className={classes.card}>
      <h2>{title}</h2>
      <div className={classes.canvas}>
        <canvas ref={canvas} role="img" aria-label={`${title}. The CSV export has the same figures.`} />
      </div>
    </section>
  );
}
