import { Group, Switch } from "@mantine/core";
import { useForm } from "../context";
import { itemsOf, textFor } from "../data";
import type { ControlProps } from "../entries";

/** Any number of a few choices. With none the list stays, empty, since leaving it out would bring back its default. */
export function ChoicesControl({
  choices,
  path,
  label,
  fallback,
}: Omit<ControlProps, "shape"> & { choices: string[] }) {
  const form = useForm();
  const chosen = itemsOf(form.get(path) ?? fallback).map(textFor);
  const toggled = (choice: string) =>
    chosen.includes(choice) ? chosen.filter((each) => each !== choice) : [...chosen, choice];
  return (
    <Group gap={20} py={4} role="group" aria-label={label}>
      {[...new Set([...choices, ...chosen])].map((choice) => (
        <Switch
          key={choice}
          label={choice}
          checked={chosen.includes(choice)}
          disabled={form.readOnly}
          onChange={() => form.set(path, toggled(choice))}
        />
      ))}
    </Group>
  );
}
