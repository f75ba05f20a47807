import { Select, TagsInput } from "@mantine/core";
import { useState } from "react";
import { useFlows } from "@/api/definitions";
import { useGroups } from "@/api/groups";
import type { Protection } from "@/api/secrets";
import { OneOf } from "@/components/fields/Options";

const NO_ONE = "none";
const A_GROUP = "group";
const OPTIONS = [
  { value: NO_ONE, label: "No one" },
  { value: "role:viewer", label: "Any member" },
  { value: "role:editor", label: "An editor" },
  { value: "role:admin", label: "An admin" },
] as const;
const SCOPES = [
  { value: "any", label: "Any flow" },
  { value: "named", label: "Only some flows" },
] as const;

/** The protection of something new. Only what was `chosen` is sent, so that a namesake made meanwhile keeps its own. */
export function useNewProtection() {
  const [value, onChange] = useState<Protection>({ requires_approval_by: null, flows: null });
  const chosen: Partial<Protection> = Object.fromEntries(Object.entries(value).filter(([, each]) => each !== null));
  return { chosen, fields: <ProtectionFields value={value} onChange={onChange} /> };
}

export function ProtectionFields({ value, onChange }: { value: Protection; onChange: (value: Protection) => void }) {
  const known = useFlows().data?.map(({ metadata }) => metadata.name);
  const groups = useGroups().data?.map(({ name }) => ({ value: `group:${name}`, label: name })) ?? [];
  const required = value.requires_approval_by;
  const isGroup = required?.startsWith("group:");
  const takes = (who: string | null | undefined) => onChange({ ...value, requires_approval_by: who ?? null });
  return (
    <>
      <OneOf
        label="Who must approve before a step gets it"
        options={groups.length > 0 || isGroup ? [...OPTIONS, { value: A_GROUP, label: "A group" }] : OPTIONS}
        value={isGroup ? A_GROUP : (required ?? NO_ONE)}
        onChange={(who) => takes(who === NO_ONE ? null : who === A_GROUP ? (groups[0]?.value ?? required) : who)}
      />
      {isGroup && (
        <Select
          label="Group"
          description="An admin's approval counts only if they are in it."
          searchable
          allowDeselect={false}
          data={groups}
          value={required}
          onChange={takes}
        />
      )}
      <OneOf
        label="Which flows get it"
        options={SCOPES}
        value={value.flows ? "named" : "any"}
        onChange={(scope) => onChange({ ...value, flows: scope === "any" ? null : [] })}
      />
      {value.flows && (
        <TagsInput
          label="Flows"
          description="Only versions that an admin saved get it, with agents that an admin saved."
          placeholder="Choose or type a name"
          data={known}
          value={value.flows}
          onChange={(flows) => onChange({ ...value, flows })}
        />
      )}
    </>
  );
}
