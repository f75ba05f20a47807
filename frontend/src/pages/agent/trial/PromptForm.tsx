import { Group, Stack, Text, Textarea, Title } from "@mantine/core";
import { getHotkeyHandler, useInputState } from "@mantine/hooks";
import { IconPlayerPlay } from "@tabler/icons-react";
import { useTryAgent } from "@/api/agents";
import type { Editing } from "@/components/editor/state/useEditing";
import { FailureNotice } from "@/components/feedback/Notice";
import { GuardedButton } from "@/components/GuardedButton";
import { useWorkspace } from "@/workspace";

export function PromptForm({ editing, onStarted }: { editing: Editing; onStarted: (execution: string) => void }) {
  const { saved, changed } = editing;
  const [prompt, setPrompt] = useInputState("");
  const blocked = useWorkspace().needsEditor("try agents") ?? (prompt.trim() ? null : "Write a prompt first.");

  const trial = useTryAgent(async () => {
    await editing.queue.settled();
    const { source } = editing.newest();
    return source === saved?.source ? { agent: saved.metadata.name, version: saved.version } : { source };
  });

  function start() {
    if (!blocked && !trial.isPending) trial.mutate(prompt, { onSuccess: ({ metadata }) => onStarted(metadata.name) });
  }

  return (
    <Stack gap={10}>
      <Title order={2} fz="md">
        Try it
      </Title>
      <Textarea
        aria-label="Prompt"
        placeholder="What would a step ask of this agent?"
        autosize
        minRows={3}
        maxRows={10}
        data-own-undo
        value={prompt}
        onChange={setPrompt}
        onKeyDown={getHotkeyHandler([["mod+Enter", start]])}
      />
      <Group justify="space-between" wrap="nowrap">
        <Text size="xs" c="dimmed">
          A real run of {saved && !changed ? `version ${saved.version}` : "your draft"}:{" "}
          {editing.analysis?.spec.model ? "its tools act, and its requests are billed" : "its command is started"}.
        </Text>
        <GuardedButton
          flex="none"
          blocked={blocked}
          loading={trial.isPending}
          leftSection={<IconPlayerPlay size={14} aria-hidden />}
          onClick={start}
        >
          Try
        </GuardedButton>
      </Group>
      <FailureNotice error={trial.error} />
    </Stack>
  );
}
