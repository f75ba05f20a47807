import { useState } from "react";
import { useVouchForVersion } from "@/api/definitions";
import type { Collection } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { DialogButton } from "@/components/dialog/DialogButton";
import { DialogForm } from "@/components/dialog/DialogForm";
import { useWorkspace } from "@/workspace";

type Props = { collection: Collection; name: string; version: number };

export function VouchButton(props: Props) {
  const blocked = useWorkspace().needsAdmin("vouch for versions");
  return (
    <DialogButton variant="default" label="Vouch" title={`Vouch for ${props.name}?`} blocked={blocked}>
      <VouchForm {...props} />
    </DialogButton>
  );
}

function VouchForm({ collection, name, version: shown }: Props) {
  // A version that is saved while the dialog is open has not been read.
  const [version] = useState(shown);
  const vouching = useVouchForVersion(collection, name, version);
  return (
    <DialogForm action={`Vouch for version ${version}`} mutation={vouching} values={undefined}>
      <Prose>
        {`Read version ${version} first. It will count as saved by an admin, so it can be given protected secrets and write the drives that are used with them. This cannot be taken back.`}
      </Prose>
    </DialogForm>
  );
}
