import { ActionIcon, Button, Group, Switch, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconFilter, IconX } from "@tabler/icons-react";
import { useState } from "react";
import { useFlows } from "@/api/definitions";
import { useMembers } from "@/api/members";
import { VERBATIM } from "@/components/fields/verbatim";
import { Toolbar } from "@/components/layout/Toolbar";
import { Choice, type Chosen } from "@/components/list/Choice";
import { DateFilter } from "@/components/list/DateFilter";
import { SearchField } from "@/components/list/SearchField";
import { formatExact } from "@/lib/time";
import { BulkMenu } from "./BulkMenu";
import { type Filters, FURTHER, LINKED, LINKED_NAMES, STATES } from "./useFilters";

export function FilterBar({ filters, byFlow }: { filters: Filters; byFlow: boolean }) {
  const { values, set } = filters;
  const [opened, { toggle }] = useDisclosure(FURTHER.some((name) => values[name]));
  const showsFurther = opened || FURTHER.some((name) => values[name]);
  const period = [values.since && `from ${moment(values.since)}`, values.until && `before ${moment(values.until)}`]
    .filter(Boolean)
    .join(", ");
  return (
    <Toolbar>
      <SearchField label="Search executions" value={values.q ?? ""} onChange={(q) => set({ q: q.slice(0, 200) })} />
      {byFlow && <FlowFilter value={values.flow} onChange={(flow) => set({ flow })} />}
      <Choice
        label="State"
        options={STATES}
        value={filters.query.state ?? undefined}
        onChange={(state) => set({ state })}
      />
      {period ? (
        <Removable words={`Started ${period}`} onRemove={() => set({ since: null, until: null })} />
      ) : (
        <DateFilter from={values.from} to={values.to} onChange={set} />
      )}
      {LINKED_NAMES.filter((name) => values[name]).map((name) => (
        <Removable key={name} words={`${LINKED[name]} ${values[name]}`} onRemove={() => set({ [name]: null })} />
      ))}
      <ActionIcon variant="default" size={30} aria-label="More filters" aria-expanded={showsFurther} onClick={toggle}>
        <IconFilter size={15} aria-hidden />
      </ActionIcon>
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
      <Group ml="auto">
        <BulkMenu filters={filters} />
      </Group>
      {showsFurther && <FurtherFilters filters={filters} />}
    </Toolbar>
  );
}

function Removable({ words, onRemove }: { words: string; onRemove: () => void }) {
  return (
    <Button variant="default" fw={400} rightSection={<IconX size={14} aria-label="Remove" />} onClick={onRemove}>
      {words}
    </Button>
  );
}

const moment = (text: string) => (Number.isNaN(Date.parse(text)) ? text : formatExact(text));

const FIELDS = [
  { name: "input", label: "Input", example: "An input, such as order=1234" },
  { name: "label", label: "Label", example: "A label, such as team=payments" },
  { name: "failed_step", label: "Failed step", example: "The id of a failed step" },
] as const;

function FurtherFilters({ filters: { values, set, unfinished } }: { filters: Filters }) {
  const members = useMembers().data ?? [];
  return (
    <Group gap={8} w="100%" align="start">
      <Choice
        label="Started by"
        options={members.map(({ username }) => username)}
        value={values.started_by}
        onChange={(started_by) => set({ started_by })}
      />
      {FIELDS.map(({ name, label, example }) => (
        <TextInput
          key={name}
          size="xs"
          flex="2 1 190px"
          maw={{ sm: 240 }}
          {...VERBATIM}
          aria-label={label}
          placeholder={example}
          description={unfinished === name && "Add = and the value."}
          inputWrapperOrder={["input", "description"]}
          value={values[name] ?? ""}
          onChange={(event) => set({ [name]: event.currentTarget.value })}
        />
      ))}
      <Choice
        label="Trigger"
        options={["manual", "schedule", "webhook"]}
        value={values.trigger}
        onChange={(trigger) => set({ trigger })}
      />
    </Group>
  );
}

/** There may be more flows than one page holds, so the server does the searching. */
export function FlowFilter(chosen: Chosen) {
  const [search, setSearch] = useState("");
  const flows = useFlows(search === chosen.value ? "" : search).data ?? [];
  return <Choice label="Flow" options={flows.map(({ metadata }) => metadata.name)} onSearch={setSearch} {...chosen} />;
}
