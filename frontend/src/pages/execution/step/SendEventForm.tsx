import { Group, Stack, Textarea } from "@mantine/core";
import { IconBolt } from "@tabler/icons-react";
import { useSendEvent } from "@/api/executions";
import { useDraft, useDraftKey, writeDraft } from "@/components/editor/state/drafts";
import { FailureNotice, Notice } from "@/components/feedback/Notice";
import { CODE } from "@/components/fields/verbatim";
import { GuardedButton } from "@/components/GuardedButton";
import { useWorkspace } from "@/workspace";

export function SendEventForm({ execution, event }: { execution: string; event: string }) {
  const key = useDraftKey("events")(`${execution}/${event}`);
  const json = useDraft<string>(key) ?? "";
  const send = useSendEvent(execution, event, () => writeDraft(key, null));
  const blocked = useWorkspace().needsEditor("send events");

  return (
    <Stack gap={10}>
      <Textarea
        label={`Data for the event ${event}`}
        description="A JSON object, or nothing. Its fields become this step's outputs."
        placeholder='{"key": "value"}'
        {...CODE}
        autosize
        minRows={3}
        maxRows={12}
        disabled={Boolean(blocked)}
        value={json}
        onChange={({ currentTarget }) => writeDraft(key, currentTarget.value || null)}
      />
      <FailureNotice error={send.error} />
      {send.isSuccess && <Notice tone="success">Sent. The step takes it as soon as it waits.</Notice>}
      <Group>
        <GuardedButton
          blocked={blocked}
          loading={send.isPending}
          leftSection={<IconBolt size={14} aria-hidden />}
          onClick={() => send.mutate(json.trim() || "{}")}
        >
          Send event
        </GuardedButton>
      </Group>
    </Stack>
  );
}
