import { Button, Group } from "@mantine/core";
import type { Attempt } from "@/api/types";
import { Section } from "@/components/layout/Section";
import { StateIcon } from "@/components/state/StateIcon";

type Props = { attempts: Attempt[]; shown: Attempt; onPick: (n: number) => void };

export function AttemptPicker({ attempts, shown, onPick }: Props) {
  return (
    <Section title="Attempts">
      <Group gap={4}>
        {attempts.map(({ n, state }) => (
          <Button
            key={n}
            variant={n === shown.n ? "default" : "subtle"}
            color="gray"
            aria-label={`Attempt ${n}: ${state}`}
            aria-pressed={n === shown.n}
            leftSection={<StateIcon state={state} size={14} decorative />}
            onClick={() => onPick(n)}
          >
            {n}
          </Button>
        ))}
      </Group>
    </Section>
  );
}
