import { TagsInput } from "@mantine/core";
import { useState } from "react";
import { useAgents, useFlows } from "@/api/definitions";
import { useSetVouchingRights, type VouchingRights } from "@/api/members";
import { Prose } from "@/components/content/Prose";
import { DialogForm } from "@/components/dialog/DialogForm";

export function VouchingForm({ account, stored }: { account: string; stored: VouchingRights }) {
  const [rights, setRights] = useState(stored);
  const known = { flows: useFlows().data, agents: useAgents().data };
  return (
    <DialogForm action="Save" mutation={useSetVouchingRights(account)} values={rights}>
      <Prose>
        What it saves under these names counts as saved by an admin, and so can be given protected secrets. Keep its
        token where only reviewed changes can use it.
      </Prose>
      {(["flows", "agents"] as const).map((collection) => (
        <TagsInput
          key={collection}
          label={collection === "flows" ? "Flows" : "Agents"}
          placeholder="Choose or type a name"
          data={known[collection]?.map(({ metadata }) => metadata.name)}
          value={rights[collection]}
          onChange={(names) => setRights({ ...rights, [collection]: names })}
        />
      ))}
    </DialogForm>
  );
}
