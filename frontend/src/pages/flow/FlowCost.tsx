import { Text } from "@mantine/core";
import { useFlowUsage } from "@/api/definitions";
import { Cost, hasCost } from "@/components/usage/Cost";

const DAYS = 30;

/** What the flow's model agents have cost lately, if anything. */
export function FlowCost({ flow }: { flow: string }) {
  const usage = useFlowUsage(flow, DAYS).data?.usage;
  if (!hasCost(usage)) return null;
  return (
    <Text size="sm" c="dimmed" mr={8}>
      <Cost usage={usage} /> in {DAYS} days
    </Text>
  );
}
