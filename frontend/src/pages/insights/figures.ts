import type { Usage } from "@/api/types";
import { formatDollars } from "@/components/usage/format";
import { formatDuration } from "@/lib/time";

/** The address of the executions behind a figure, given the list's filters that the figure adds to the page's. */
export type Behind = (filter: Record<string, string>) => string;

const NONE = "–";
const percents = new Intl.NumberFormat("en", {
  style: "percent",
  maximumSignificantDigits: 2,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});

export const percent = (share: number | null) => (share === null ? NONE : percents.format(share));

export function duration(seconds: number | null): string {
  if (seconds === null) return NONE;
  return seconds >= 1 && seconds < 10 ? `${Number(seconds.toFixed(1))}s` : formatDuration(seconds * 1000);
}

export function cost({ usd, unpriced_requests }: Usage): string {
  return usd === null ? "No price" : formatDollars(usd) + (unpriced_requests ? "+" : "");
}
