import { Button, Stack } from "@mantine/core";
import { IconDownload, IconLock, IconLockOpen } from "@tabler/icons-react";
import { useContentUrls } from "@/api/contentUrls";
import { type RunId, useReceipt } from "@/api/runs";
import type { ReceiptedCall } from "@/api/types";
import { ValuesSection } from "@/components/content/Values";
import { Loaded } from "@/components/feedback/Loaded";
import { Notice } from "@/components/feedback/Notice";
import { describeUsage } from "@/components/usage/format";
import { standingOf } from "./standing";

export function Receipt(id: RunId) {
  const download = (
    <Button
      component="a"
      href={useContentUrls().receipt(id.run)}
      download={`${id.run}.json`}
      variant="default"
      leftSection={<IconDownload size={14} aria-hidden />}
    >
      Download
    </Button>
  );
  return (
    <Loaded query={useReceipt(id)}>
      {({ run, agent, version, model, usage, tool_calls, digest, agent_digest, prompt_digest, answer_digest }) => (
        <Stack gap={16}>
          <Notice icon={digest ? IconLock : IconLockOpen} actions={download}>
            {digest ? "Sealed. Its digest is in the audit log." : "It is sealed when the run is over."}
          </Notice>
          <ValuesSection
            title="Run"
            values={known({
              Name: run,
              Agent: `${agent}, ${version ? `version ${version}` : "an unsaved draft"}`,
              Model: model,
              Usage: usage && describeUsage(usage),
            })}
          />
          <ValuesSection title="Tool calls" values={Object.fromEntries(tool_calls.map(lineOf))} />
          <ValuesSection
            title="Digests"
            values={known({ Receipt: digest, Agent: agent_digest, Prompt: prompt_digest, Answer: answer_digest })}
          />
        </Stack>
      )}
    </Loaded>
  );
}

function known(values: Record<string, string | null>): Record<string, string> {
  return Object.fromEntries(Object.entries(values).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

function lineOf(call: ReceiptedCall): [string, string] {
  return [`${call.n}. ${call.tool}`, standingOf(call).words || call.state];
}
