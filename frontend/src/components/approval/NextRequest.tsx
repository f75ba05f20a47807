import { Button } from "@mantine/core";
import { IconArrowRight } from "@tabler/icons-react";
import { Link } from "react-router";
import { useBriefing } from "@/api/approvals";
import type { Approval } from "@/api/types";
import { Notice } from "@/components/feedback/Notice";
import { useWorkspace } from "@/workspace";

/** Offers the request that followed a closed one. It is never swapped in, or a click meant for one could decide the other. */
export function NextRequest({ approval }: { approval: Approval }) {
  const { paths } = useWorkspace();
  const next = useBriefing(approval).data?.next;
  if (!next) return null;

  const offer = (
    <Button
      component={Link}
      to={paths.request(next)}
      variant="default"
      rightSection={<IconArrowRight size={14} aria-hidden />}
    >
      Read the new request
    </Button>
  );
  return (
    <Notice tone="active" actions={offer}>
      {approval.state === "ChangesRequested"
        ? "The work was done again, and there is a new round."
        : "A new request has taken the place of this one."}
    </Notice>
  );
}
