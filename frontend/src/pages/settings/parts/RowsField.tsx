import { Button, CloseButton, Input, TextInput, type TextInputProps } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { VERBATIM } from "@/components/fields/verbatim";
import classes from "./RowsField.module.css";

type Props<Column extends string> = {
  label: string;
  description: string;
  /** What one row is, as in "Add a price". */
  noun: string;
  /** The first column names the row. */
  columns: Record<Column, TextInputProps & { label: string }>;
  rows: Record<Column, string>[];
  onChange: (rows: Record<Column, string>[]) => void;
};

/** A small table to fill in, such as headers or prices. */
export function RowsField<Column extends string>({ label, description, noun, columns, rows, onChange }: Props<Column>) {
  const names = Object.keys(columns) as Column[];
  const blank = Object.fromEntries(names.map((name) => [name, ""])) as Record<Column, string>;
  return (
    <Input.Wrapper label={label} labelElement="div" description={description}>
      {rows.map((row, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row's name changes as it is typed
        <div key={index} className={classes.row}>
          {names.map((name, place) => (
            <TextInput
              key={name}
              autoFocus={place === 0 && row[name] === ""}
              required
              {...VERBATIM}
              {...columns[name]}
              label={index === 0 && columns[name].label}
              aria-label={`${columns[name].label} of ${noun} ${index + 1}`}
              value={row[name]}
              onChange={(event) => onChange(rows.with(index, { ...row, [name]: event.currentTarget.value }))}
            />
          ))}
          <CloseButton aria-label={`Remove ${noun} ${index + 1}`} onClick={() => onChange(rows.toSpliced(index, 1))} />
        </div>
      ))}
      <Button
        variant="default"
        mt={8}
        leftSection={<IconPlus size={14} aria-hidden />}
        onClick={() => onChange([...rows, blank])}
      >
        Add a {noun}
      </Button>
    </Input.Wrapper>
  );
}
