import { Anchor } from "@mantine/core";
import { Link } from "react-router";
import type { Approval, Briefing } from "@/api/types";
import { Fact, Facts } from "@/components/layout/Facts";
import { TimeAgo, TimeLeft } from "@/components/Time";
import { Starter } from "@/components/triggers/Starter";
import { plural } from "@/lib/plural";
import { useWorkspace } from "@/workspace";

type Props = {
  approval: Approval;
  /** Whether an agent is being tried, whose flow has no page. */
  isTrial?: boolean;
  briefing?: Briefing;
  /** Goes to what runs if it is approved, which can lie far below. */
  onJump?: () => void;
};

export function RequestFacts({ approval, isTrial, briefing, onJump }: Props) {
  const { paths } = useWorkspace();
  const isOpen = approval.state === "Pending";
  return (
    <Facts>
      {approval.flow && (
        <Fact label="Flow">
          {isTrial ? "None: a trial" : <Link to={paths.flow(approval.flow)}>{approval.flow}</Link>}
        </Fact>
      )}
      <Fact label={approval.flow ? "Started by" : "Asked by"}>
        <Starter of={approval} />
      </Fact>
      <Fact label="Asked">
        <TimeAgo at={approval.created_at} />
      </Fact>
      {isOpen && approval.expires_at && (
        <Fact label="Deadline">
          <TimeLeft until={approval.expires_at} />
        </Fact>
      )}
      {briefing && briefing.round > 1 && <Fact label="Round">{briefing.round}</Fact>}
      {isOpen && briefing && briefing.consequences.length > 0 && (
        <Fact label="Holds back">
          <Anchor component="button" inherit onClick={onJump}>
            {briefing.has_more_consequences && "Over "}
            {plural(briefing.consequences.length, "step")}
          </Anchor>
        </Fact>
      )}
    </Facts>
  );
}
