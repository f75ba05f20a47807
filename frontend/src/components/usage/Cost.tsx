import { Tooltip } from "@mantine/core";
import type { Usage } from "@/api/types";
import { describeUsage, formatDollars } from "./format";

type Priced = Usage & { usd: number };

export function hasCost(usage: Usage | null | undefined): usage is Priced {
  return Boolean(usage?.usd);
}

export function Cost({ usage }: { usage: Priced }) {
  return (
    <Tooltip label={describeUsage(usage)}>
      <data value={usage.usd} style={{ fontVariantNumeric: "tabular-nums", whiteSpace: "nowrap" }}>
        {usage.estimated_requests > 0 && "≈"}
        {formatDollars(usage.usd)}
        {usage.unpriced_requests > 0 && "+"}
      </data>
    </Tooltip>
  );
}
