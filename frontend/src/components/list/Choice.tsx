import { Select } from "@mantine/core";

export type Chosen = { value: string | undefined; onChange: (value: string | null) => void };

type ChoiceProps = Chosen & { label: string; options: string[]; onSearch?: (search: string) => void };

/** A filter that picks one of several values, or none. */
export function Choice({ label, options, value, onChange, onSearch }: ChoiceProps) {
  return (
    <Select
      size="xs"
      flex="1 1 140px"
      maw={176}
      styles={{ input: { "--input-placeholder-color": "var(--text-soft)" } }}
      aria-label={label}
      placeholder={label}
      // The address may name something that the options lack.
      data={value && !options.includes(value) ? [value, ...options] : options}
      value={value ?? null}
      onChange={onChange}
      searchable={Boolean(onSearch)}
      onSearchChange={onSearch}
      nothingFoundMessage="Nothing matches."
      clearable
    />
  );
}
