import { Button, Group, Popover, Stack, TextInput } from "@mantine/core";
import { IconCalendar } from "@tabler/icons-react";
import { localDay } from "@/lib/time";

const SHORTCUTS = [
  { label: "Today", days: 1 },
  { label: "7 days", days: 7 },
  { label: "30 days", days: 30 },
];

type Days = { from?: string; to?: string };

type Props = Days & { onChange: (days: Days) => void; unset?: string };

export function DateFilter({ from = "", to = "", onChange, unset = "Any date" }: Props) {
  return (
    <Popover position="bottom-start" trapFocus returnFocus>
      <Popover.Target>
        <Button variant="default" fw={400} leftSection={<IconCalendar size={14} aria-hidden />}>
          {describe(from, to) || unset}
        </Button>
      </Popover.Target>
      <Popover.Dropdown p="sm">
        <Stack gap="xs">
          <Group gap={6}>
            {SHORTCUTS.map(({ label, days }) => (
              <Button
                key={label}
                variant="default"
                onClick={() => onChange({ from: localDay(new Date(), 1 - days), to: "" })}
              >
                {label}
              </Button>
            ))}
          </Group>
          <TextInput
            type="date"
            size="xs"
            label="From"
            value={from}
            onChange={(event) => onChange({ from: event.currentTarget.value })}
          />
          <TextInput
            type="date"
            size="xs"
            label="To"
            value={to}
            onChange={(event) => onChange({ to: event.currentTarget.value })}
          />
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}

function describe(from: string, to: string): string {
  if (from && to) return `${from} to ${to}`;
  if (from) return `Since ${from}`;
  return to && `Until ${to}`;
}
