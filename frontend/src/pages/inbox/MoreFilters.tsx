import { Group, TextInput } from "@mantine/core";
import { useMembers } from "@/api/members";
import { FlowFilter } from "@/components/executions/FilterBar";
import { VERBATIM } from "@/components/fields/verbatim";
import { Choice } from "@/components/list/Choice";
import type { FilterProps } from "./Filters";

export default function MoreFilters({ values, set }: FilterProps) {
  const members = useMembers().data ?? [];
  return (
    <Group gap={8} w="100%" align="start">
      <FlowFilter value={values.flow} onChange={(flow) => set({ flow })} />
      <Choice
        label="Decided by"
        options={members.map(({ username }) => username)}
        value={values.decided_by}
        onChange={(decided_by) => set({ decided_by })}
      />
      <TextInput
        size="xs"
        flex="1 1 200px"
        {...VERBATIM}
        aria-label="Input"
        placeholder="An input, such as order=1234"
        description={values.input && !values.input.includes("=") && "Add = and the value."}
        inputWrapperOrder={["input", "description"]}
        value={values.input ?? ""}
        onChange={(event) => set({ input: event.currentTarget.value })}
      />
    </Group>
  );
}
