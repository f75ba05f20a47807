import { Group, NativeSelect, TextInput } from "@mantine/core";
import { useState } from "react";
import { useForm } from "../context";
import { textFor } from "../data";
import type { ControlProps } from "../entries";
import { amountOf, asAmount, type Unit, unitFor, unitsOf } from "./units";

/** A number, with a unit to choose if it is a duration or a size. */
export function NumberControl({ shape, path, label, fallback }: ControlProps<"number">) {
  const form = useForm();
  const value = asAmount(form.get(path));
  // "1.50" hours stays as it was typed for as long as it is what the document says.
  const [entered, setEntered] = useState<{ text: string; unit: Unit }>();
  const standing = entered && asAmount(amountOf(entered.text, entered.unit)) === value ? entered : undefined;
  const unit = standing?.unit ?? unitFor(shape.hint, value ?? fallback);
  const inUnit = (amount: unknown) => textFor(typeof amount === "number" ? amount / unit.size : amount);
  const text = standing?.text ?? inUnit(value);
  const units = unitsOf(shape.hint);

  function enter(next: { text: string; unit: Unit }) {
    setEntered(next);
    void form.type(path, amountOf(next.text, next.unit));
  }

  return (
    <Group gap={6} wrap="nowrap">
      <TextInput
        w={96}
        aria-label={label}
        inputMode="decimal"
        autoComplete="off"
        placeholder={inUnit(fallback)}
        value={text}
        readOnly={form.readOnly}
        onChange={(event) => enter({ text: event.currentTarget.value, unit })}
      />
      {units.length > 0 && (
        <NativeSelect
          aria-label={`Unit of ${label}`}
          data={units.map((each) => each.label)}
          value={unit.label}
          disabled={form.readOnly}
          onChange={(event) => enter({ text, unit: units[event.currentTarget.selectedIndex] ?? unit })}
        />
      )}
    </Group>
  );
}
