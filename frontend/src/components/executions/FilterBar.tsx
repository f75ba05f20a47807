import { Button, Switch } from "@mantine/core";
import { useState } from "react";
import { useFlows } from "@/api/definitions";
import { useMembers } from "@/api/members";
import { Toolbar } from "@/components/layout/Toolbar";
import { Choice, type Chosen } from "@/components/list/Choice";
import { DateFilter } from "@/components/list/DateFilter";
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
      {!filters.query.flow && (
        <Switch
          size="xs"
          mx={4}
          label="Child executions"
          checked={filters.query.children}
          onChange={({ currentTarget }) => set({ children: currentTarget.checked ? "shown" : null })}
        />
      )}
      {filters.active && (
        <Button variant="subtle" color="gray" onClick={filters.clear}>
          Clear
        </Button>
      )}
    </Toolbar>
  );
}

/** There may be more flows than one page holds, so the server does the searching. */
export function FlowFilter(chosen: Chosen) {
  const [search, setSearch] = useState("");
  const flows = useFlows(search === chosen.value ? "" : search).data ?? [];
  return <Choice label="Flow" options={flows.map(({ metadata }) => metadata.name)} onSearch={setSearch} {...chosen} />;
}
