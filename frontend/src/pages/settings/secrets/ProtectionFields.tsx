import { TagsInput } from "@mantine/core";
import { useFlows } from "@/api/definitions";
import type { Protection } from "@/api/secrets";
import { OneOf } from "@/components/fields/Options";

const NO_ONE = "none";
export const APPROVERS = {
  "role:admin": "an admin",
  "role:editor": "an editor or admin",
  "role:viewer": "any member",
} as const;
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

export function ProtectionFields({ value, onChange }: { value: Protection; onChange: (value: Protection) => void }) {
  const known = useFlows().data?.map(({ metadata }) => metadata.name);
  return (
    <>
      <OneOf
        label="Who must approve before a step gets it"
        options={OPTIONS}
        value={value.requires_approval_by ?? NO_ONE}
        onChange={(who) => onChange({ ...value, requires_approval_by: who === NO_ONE ? null : who })}
      />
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
