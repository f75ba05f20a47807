import { Anchor } from "@mantine/core";
import { IconPlayerPause } from "@tabler/icons-react";
import { Link } from "react-router";
import type { Execution } from "@/api/types";
import { Notice } from "@/components/feedback/Notice";
import { useWorkspace } from "@/workspace";

/** What ends an execution's hold or its pause. Its reason, just above, says what began it. */
export function HoldNotice({ execution: { held_for, paused_by, spec } }: { execution: Execution }) {
  const { paths } = useWorkspace();
  if (!(held_for || paused_by)) return null;
  const ofWebhook = held_for === "webhook";
  return (
    <Notice banner tone="attention" icon={IconPlayerPause}>
      {held_for ? (
        <>
          Nothing has run yet. Whoever resumes the {held_for} on the{" "}
          <Anchor
            component={Link}
            to={paths.flow(spec.flow) + (ofWebhook ? "/triggers" : "")}
            underline="always"
            inherit
          >
            {ofWebhook ? "flow's Triggers tab" : "flow's page"}
          </Anchor>{" "}
          chooses to run or cancel this {ofWebhook ? "delivery" : "execution"}.
        </>
      ) : (
        "Running steps finish, and no other starts until it is resumed. Its time limits run on."
      )}
    </Notice>
  );
}
