import { IconArchive } from "@tabler/icons-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { useArchiving, useCallers, useRename } from "@/api/definitions";
import type { Collection, Definition } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { DialogForm } from "@/components/dialog/DialogForm";
import { type DialogAction, DialogMenu } from "@/components/dialog/DialogMenu";
import { Notice } from "@/components/feedback/Notice";
import { NameField } from "@/components/fields/NameField";
import { GuardedButton } from "@/components/GuardedButton";
import { TimeAgo } from "@/components/Time";
import { listOf } from "@/lib/lists";
import { useWorkspace } from "@/workspace";
import { useDraft, useDraftKey } from "./state/drafts";

type Props = { collection: Collection; of: Definition };

/** What can be done to a flow or an agent as a whole. */
export function DefinitionMenu({ more = [], ...subject }: Props & { more?: DialogAction[] }) {
  const { name } = subject.of.metadata;
  const blocked = useWorkspace().needsEditor(`change ${subject.collection}`);
  const draft = useDraft(useDraftKey(subject.collection)(name));
  const actions = [
    ...more,
    {
      label: "Rename",
      title: `Rename ${name}`,
      blocked: draft && "Save or discard your draft first.",
      dialog: <RenameForm {...subject} />,
    },
    { label: "Archive", title: `Archive ${name}?`, dialog: <ArchiveForm {...subject} /> },
  ];
  return !subject.of.archived_at && <DialogMenu subject={name} actions={actions} blocked={blocked} />;
}

function ArchiveForm({ collection, of: { metadata, origin } }: Props) {
  const callers = useCallers(collection, metadata.name);
  const stops =
    collection === "flows" ? "Its triggers stop, and it cannot be started." : "No new execution can ask it.";
  return (
    <DialogForm
      action="Archive"
      mutation={useArchiving(collection, metadata.name, "archive")}
      values={undefined}
      disabled={callers.isPending}
    >
      <Prose>{`${stops} What is under way goes on, and its history stays. You can unarchive it at any time.`}</Prose>
      {callers.data?.[0] && (
        <Notice tone="attention">{`It is still called by ${named(callers.data)}, which will not be able to start.`}</Notice>
      )}
      {origin && <Notice>{`Remove its file from \`${origin.name}\` too, or the next apply brings it back.`}</Notice>}
    </DialogForm>
  );
}

function RenameForm({ collection, of }: Props) {
  const { name } = of.metadata;
  const [to, setTo] = useState(name);
  const { paths } = useWorkspace();
  const navigate = useNavigate();
  const pathOf = collection === "flows" ? paths.flow : paths.agent;
  const renaming = useRename(collection, name, (renamed) => navigate(pathOf(renamed), { replace: true }));
  return (
    <DialogForm action="Rename" mutation={renaming} values={to} disabled={to === name}>
      <NameField value={to} onChange={(event) => setTo(event.currentTarget.value)} />
      <RenameEffects collection={collection} of={of} />
    </DialogForm>
  );
}

export function RenameEffects({ collection, of }: Props & { of: { graph?: { triggers: { kind: string }[] } } }) {
  const callers = useCallers(collection, of.metadata.name).data ?? [];
  const effects = [
    callers.length > 0 && `The name is also changed where it is called: in ${named(callers)}.`,
    of.graph?.triggers.some(({ kind }) => kind === "webhook") &&
      "Its webhooks get new addresses and tokens, which their senders will need.",
    of.origin && `Rename it in \`${of.origin.path}\` too, or the next apply brings the old name back.`,
  ].filter(Boolean);
  return effects.length > 0 && <Notice tone="attention">{effects.join(" ")}</Notice>;
}

export function ArchivedNotice({ collection, of: { metadata, archived_at } }: Props) {
  const unarchiving = useArchiving(collection, metadata.name, "unarchive");
  const blocked = useWorkspace().needsEditor(`unarchive ${collection}`);
  if (!archived_at) return null;
  const undo = (
    <GuardedButton
      variant="default"
      blocked={blocked}
      loading={unarchiving.isPending}
      onClick={() => unarchiving.mutate()}
    >
      Unarchive
    </GuardedButton>
  );
  return (
    <Notice banner icon={IconArchive} actions={undo}>
      Archived <TimeAgo at={archived_at} />. It cannot be started or saved. {unarchiving.error?.message}
    </Notice>
  );
}

const named = (flows: string[]) =>
  listOf(
    flows.map((flow) => `\`${flow}\``),
    8,
  );
