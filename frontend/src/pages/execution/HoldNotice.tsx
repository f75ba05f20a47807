import { Anchor } from "@mantine/core";
import { IconPlayerPause } from "@tabler/icons-react";
import { Link } from "react-router";
import type { Execution } from "@/api/types";
import { Notice } from "@/components/feedback/Notice";
import { useWorkspace } from "@/workspace";

/** What ends an execution's hold. Its reason, just above, says what began it. */
export function HoldNotice({ execution: { held, spec } }: { execution: Execution }) {
  const { paths } = useWorkspace();
  if (!held) return null;
  return (
    <Notice banner tone="attention" icon={IconPlayerPause}>
      Nothing has run yet. Whoever resumes the webhook on the{" "}
      <Anchor component={Link} to={`${paths.flow(spec.flow)}/triggers`} underline="always" inherit>
        flow's Triggers tab
      </Anchor>{" "}
      chooses to run or cancel this delivery.
    </Notice>
  );
}
