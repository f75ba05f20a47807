import { Group, NativeSelect, Switch, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";
import { ProposalForm } from "@/components/executions/BulkMenu";
import { localDay, startOfDay } from "@/lib/time";

const TYPING_PAUSE_MS = 300;

export function BackfillForm({ flow, trigger }: { flow: string; trigger: number }) {
  const [form, setForm] = useState(() => ({
    from: localDay(new Date(), -7),
    to: localDay(new Date()),
    at_once: 1,
    again: false,
  }));
  const [settled] = useDebouncedValue(form, TYPING_PAUSE_MS);
  const { from, to, ...terms } = form;
  const [since, until] = [startOfDay(from), startOfDay(to, 1)];
  return (
    <ProposalForm
      kind="backfill"
      asked={settled === form && since ? { flow, trigger, since, until, ...terms } : undefined}
    >
      <Group grow>
        <TextInput
          type="date"
          label="From"
          required
          value={from}
          onChange={(event) => setForm({ ...form, from: event.currentTarget.value })}
        />
        <TextInput
          type="date"
          label="To"
          value={to}
          onChange={(event) => setForm({ ...form, to: event.currentTarget.value })}
        />
      </Group>
      <NativeSelect
        label="Under way at once"
        data={["1", "2", "5", "10", "50"]}
        value={form.at_once}
        onChange={(event) => setForm({ ...form, at_once: Number(event.currentTarget.value) })}
      />
      <Switch
        label="Also the times that have run already"
        checked={form.again}
        onChange={(event) => setForm({ ...form, again: event.currentTarget.checked })}
      />
    </ProposalForm>
  );
}
