import { Stack, Text } from "@mantine/core";
import { useExecution } from "@/api/executions";
import type { Approval, RequestedCall } from "@/api/types";
import { QuestionTitle } from "@/components/approval/Question";
import { Votes } from "@/components/approval/Votes";
import { Section } from "@/components/layout/Section";
import { Arguments } from "@/components/transcript/Arguments";
import { Transcript } from "@/components/transcript/Transcript";
import { questionAbout } from "../questionAbout";
import { RequestFacts } from "./RequestFacts";

/** All that there is to read about a tool call that an agent asks to make. */
export default function CallParticulars({ approval, call }: { approval: Approval; call: RequestedCall }) {
  const execution = useExecution(approval.execution).data;
  const isOpen = approval.state === "Pending";
  return (
    <>
      <QuestionTitle size="xl">{questionAbout(call)}</QuestionTitle>
      <Stack gap={8}>
        <Arguments json={call.arguments} />
        {isOpen && (
          <Text size="xs" c="dimmed">
            If you approve, it runs once, with these. If you deny, the agent gets your comment and goes on without it.
          </Text>
        )}
      </Stack>
      <RequestFacts approval={approval} isTrial={execution?.spec.trial} />
      <Votes approval={approval} />
      <Section title={isOpen ? "The conversation so far" : "The conversation"}>
        <Transcript
          execution={approval.execution}
          run={call.run}
          agent={call.agent}
          paused={execution?.steps[approval.step]?.state === "Waiting"}
          request={approval.name}
        />
      </Section>
    </>
  );
}
