import { useState } from "react";
import { useSetEnvironment } from "@/api/environments";
import { useChangeRunner } from "@/api/runners";
import { type Protectable, type Protection, useProtectionPreview, useSetSecret } from "@/api/secrets";
import { oneOf } from "@/components/approval/approvers";
import { Prose } from "@/components/content/Prose";
import { DialogForm } from "@/components/dialog/DialogForm";
import { listOf } from "@/lib/lists";
import { Breakage } from "../parts/Dependents";
import { ProtectionFields } from "./ProtectionFields";

export function termsOf({ requires_approval_by: who, flows }: Protection): string[] {
  const only = flows && (flows.length > 0 ? `Only for ${listOf(flows, 4)}` : "For no flow");
  return [who && `Takes an approval by ${oneOf(who)}`, only].filter((term) => term !== null);
}

type Props = { kind: Protectable; of: Protection & { name: string } };

export function ProtectionForm({ kind, of: { name, requires_approval_by, flows } }: Props) {
  const [protection, setProtection] = useState<Protection>({ requires_approval_by, flows });
  const preview = useProtectionPreview(kind, name, protection);
  const save = { secrets: useSetSecret(), environments: useSetEnvironment(), runners: useChangeRunner() }[kind];
  const isChanged = protection.requires_approval_by !== requires_approval_by || protection.flows !== flows;
  const isAsking = preview.isPending || preview.isPlaceholderData;
  return (
    <DialogForm action="Save" mutation={save} values={{ name, ...protection }} disabled={isAsking}>
      <Prose>This holds at once. A flow that could use it in another way can no longer be saved or started.</Prose>
      <ProtectionFields value={protection} onChange={setProtection} />
      {isChanged && <Breakage query={preview} />}
    </DialogForm>
  );
}
