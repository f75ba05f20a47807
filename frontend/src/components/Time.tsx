import { Tooltip } from "@mantine/core";
import { formatAgo, formatDuration, formatExact, formatLeft } from "@/lib/time";
import { useNow } from "@/lib/useNow";

function Moment({ at, format }: { at: string; format: (at: string, now: number) => string }) {
  const text = useNow((now) => format(at, now));
  return (
    <Tooltip label={formatExact(at)}>
      <time dateTime={at}>{text}</time>
    </Tooltip>
  );
}

export function TimeAgo({ at }: { at: string }) {
  return <Moment at={at} format={formatAgo} />;
}

export function TimeLeft({ until }: { until: string }) {
  return <Moment at={until} format={formatLeft} />;
}

export function TimeUntil({ at }: { at: string }) {
  return <Moment at={at} format={(_, now) => formatLeft(at, now).replace(/^(.*) left$/, "in $1")} />;
}

type Period = { started_at: string | null; finished_at: string | null };

/** How long something took, or has taken so far. */
export function Duration({ of: { started_at, finished_at } }: { of: Period }) {
  const text = useNow((now) => {
    if (!started_at) return "";
    const ms = (finished_at ? Date.parse(finished_at) : now) - Date.parse(started_at);
    return finished_at || ms >= 1000 ? formatDuration(ms) : "0s";
  });
  return <span style={{ fontVariantNumeric: "tabular-nums", whiteSpace: "nowrap" }}>{text}</span>;
}
