import { Anchor } from "@mantine/core";
import { Link } from "react-router";
import type { MemberTrigger } from "@/api/types";
import { Notice } from "@/components/feedback/Notice";
import { OneOf } from "@/components/fields/Options";
import { useWorkspace } from "@/workspace";

export type Handover = "pause" | "take-over";

const HANDOVERS = [
  { value: "pause", label: "Pause them", about: "Until an editor resumes them. Webhooks hold their deliveries." },
  {
    value: "take-over",
    label: "Take them over",
    about: "You become their starter. Any that is already paused stays so.",
  },
] as const;

type Props = {
  username: string;
  triggers: MemberTrigger[];
  /** Without it, they can only be paused. */
  handover?: { value: Handover; onChange: (value: Handover) => void };
};

/** The triggers whose starter is about to stop being an editor. */
export function LeaverTriggers({ username, triggers, handover }: Props) {
  const { paths, username: me } = useWorkspace();
  if (triggers.length === 0) return null;
  const canTakeOver = handover && username !== me;
  return (
    <>
      <Notice tone="attention">
        {`${username} is the starter of ${triggers.length === 1 ? "this trigger" : "these triggers"}`}
        {canTakeOver ? ":" : ", which will be paused:"}
        {triggers.map(({ flow, kind, name }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two schedules of a flow can have the same name
          <div key={index}>
            <Anchor component={Link} to={`${paths.flow(flow)}/triggers`} inherit>
              {flow}
            </Anchor>
            : {kind} <code>{name}</code>
          </div>
        ))}
      </Notice>
      {canTakeOver && <OneOf label="Their triggers" options={HANDOVERS} {...handover} />}
    </>
  );
}
