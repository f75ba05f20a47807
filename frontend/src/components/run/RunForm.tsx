import { Button, FocusTrap, Group, Stack, Text } from "@mantine/core";
import { type SubmitEvent, useState } from "react";
import { useNavigate } from "react-router";
import { useStartExecution } from "@/api/executions";
import type { Flow, Input } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { FailureNotice } from "@/components/feedback/Notice";
import { GuardedButton } from "@/components/GuardedButton";
import { descriptionOf } from "@/lib/spec";
import { useWorkspace } from "@/workspace";
import { InputField } from "./InputField";

type Props = { flow: Flow; earlierInputs?: Record<string, string>; onCancel: () => void };

export function RunForm({ flow, earlierInputs = {}, onCancel }: Props) {
  const { paths, needsEditor } = useWorkspace();
  const navigate = useNavigate();
  const start = useStartExecution();
  // The key changes with the values, so sending the same form twice starts one execution.
  const [form, setForm] = useState(() => ({ values: new Map(Object.entries(earlierInputs)), key: randomKey() }));

  function valueFor({ name, default: fallback, choices }: Input): string {
    const value = form.values.get(name) ?? fallback ?? "";
    // An earlier execution's choice may be gone from this version.
    return choices.length === 0 || choices.includes(value) ? value : (fallback ?? "");
  }

  function submit(event: SubmitEvent) {
    event.preventDefault();
    const given = flow.inputs.filter((input) => valueFor(input) !== "" || input.default);
    const inputs = Object.fromEntries(given.map((input) => [input.name, valueFor(input)]));
    start.mutate(
      { flow: flow.metadata.name, version: flow.version, inputs, key: form.key },
      { onSuccess: ({ metadata }) => navigate(paths.execution(metadata.name)) },
    );
  }

  return (
    <FocusTrap>
      <form onSubmit={submit}>
        <Stack>
          <Prose>{descriptionOf(flow.spec)}</Prose>
          {flow.inputs.map((input) => (
            <InputField
              key={input.name}
              input={input}
              value={valueFor(input)}
              onChange={(value) => setForm({ values: new Map(form.values).set(input.name, value), key: randomKey() })}
            />
          ))}
          <FailureNotice error={start.error} />
          <Group gap={8} mt={4}>
            <Text size="xs" c="dimmed" flex={1}>
              Version {flow.version}
              {flow.inputs.length === 0 && " takes no inputs."}
            </Text>
            <Button variant="default" onClick={onCancel}>
              Cancel
            </Button>
            <GuardedButton
              type="submit"
              blocked={needsEditor("run flows")}
              loading={start.isPending}
              data-autofocus={flow.inputs.length === 0 || undefined}
            >
              Start
            </GuardedButton>
          </Group>
        </Stack>
      </form>
    </FocusTrap>
  );
}

/** crypto.randomUUID exists only on secure origins, and a console on plain http is not one. */
function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
