import { Button, Group } from "@mantine/core";
import { Section } from "@/components/layout/Section";
import { type AnyState, labelOf } from "@/components/state/looks";
import { StateIcon } from "@/components/state/StateIcon";

type Props = { attempts: { n: number; state: AnyState }[]; shown: number; onPick: (n: number) => void };

export function AttemptPicker({ attempts, shown, onPick }: Props) {
  return (
    <Section title="Attempts">
      <Group gap={4}>
        {attempts.map(({ n, state }) => (
          <Button
            key={n}
            variant={n === shown ? "default" : "subtle"}
            color="gray"
            aria-label={`Attempt ${n}: ${labelOf(state)}`}
            aria-pressed={n === shown}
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
