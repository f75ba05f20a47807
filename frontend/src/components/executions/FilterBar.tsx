import { Button, Select } from "@mantine/core";
import { useState } from "react";
import { useFlows } from "@/api/definitions";
import { useMembers } from "@/api/members";
import { Toolbar } from "@/components/layout/Toolbar";
import { DateFilter } from "./DateFilter";
import { type Filters, STATES } from "./useFilters";

export function FilterBar({ filters, byFlow }: { filters: Filters; byFlow: boolean }) {
  const { values, set } = filters;
  const members = useMembers().data ?? [];
  return (
    <Toolbar>
      {byFlow && <FlowFilter value={values.flow} onChange={(flow) => set({ flow })} />}
      <Choice label="State" options={STATES} value={filters.query.state} onChange={(state) => set({ state })} />
      <Choice
        label="Started by"
        options={members.map(({ username }) => username)}
        value={values.started_by}
        onChange={(started_by) => set({ started_by })}
      />
      <DateFilter from={values.from} to={values.to} onChange={set} />
      {filters.active && (
        <Button variant="subtle" color="gray" onClick={filters.clear}>
          Clear
        </Button>
      )}
    </Toolbar>
  );
}

type Chosen = { value: string | undefined; onChange: (value: string | null) => void };

/** There may be more flows than one page holds, so the server does the searching. */
function FlowFilter(chosen: Chosen) {
  const [search, setSearch] = useState("");
  const flows = useFlows(search === chosen.value ? "" : search).data ?? [];
  return <Choice label="Flow" options={flows.map(({ metadata }) => metadata.name)} onSearch={setSearch} {...chosen} />;
}

type ChoiceProps = Chosen & { label: string; options: string[]; onSearch?: (search: string) => void };

function Choice({ label, options, value, onChange, onSearch }: ChoiceProps) {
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
