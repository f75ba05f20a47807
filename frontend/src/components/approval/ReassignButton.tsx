import { MultiSelect } from "@mantine/core";
import { useState } from "react";
import { useReassign } from "@/api/approvals";
import { useGroups } from "@/api/groups";
import { usePeople } from "@/api/members";
import type { Approval } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { DialogButton } from "@/components/dialog/DialogButton";
import { DialogForm } from "@/components/dialog/DialogForm";
import { useWorkspace } from "@/workspace";
import { ROLE_APPROVERS } from "./approvers";

export default function ReassignButton({ approval }: { approval: Approval }) {
  const blocked = useWorkspace().needsAdmin("reassign requests");
  return (
    <DialogButton label="Reassign" title="Reassign this request" variant="default" blocked={blocked}>
      <ReassignForm approval={approval} />
    </DialogButton>
  );
}

function ReassignForm({ approval }: { approval: Approval }) {
  const [to, setTo] = useState<string[]>([]);
  const groups = useGroups().data?.map(({ name }) => `group:${name}`) ?? [];
  const people = usePeople().map((name) => `user:${name}`);
  return (
    <DialogForm action="Reassign" mutation={useReassign(approval)} values={to} disabled={to.length === 0}>
      <Prose>Its votes stay. Whoever it bars stays barred, and a protection holds for the new approvers too.</Prose>
      <MultiSelect
        label="Add these approvers"
        searchable
        selectFirstOptionOnChange
        hidePickedOptions
        limit={50}
        data={[...ROLE_APPROVERS, ...groups, ...people]}
        value={to}
        onChange={setTo}
      />
    </DialogForm>
  );
}
