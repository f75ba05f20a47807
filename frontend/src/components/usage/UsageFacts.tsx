import type { Usage } from "@/api/types";
import { Fact } from "@/components/layout/Facts";
import { Cost, hasCost } from "./Cost";
import { formatTokens } from "./format";

/** Tokens and cost, among other Facts. */
export function UsageFacts({ usage }: { usage: Usage | null }) {
  if (!usage?.requests) return null;
  return (
    <>
      <Fact label="Tokens">{formatTokens(usage)}</Fact>
      {hasCost(usage) && (
        <Fact label="Cost">
          <Cost usage={usage} />
        </Fact>
      )}
    </>
  );
}
