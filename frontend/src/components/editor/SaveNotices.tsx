import { IconLock } from "@tabler/icons-react";
import { ApiError, hasStatus } from "@/api/client";
import { Message } from "@/components/content/Message";
import { Notice } from "@/components/feedback/Notice";
import { ConflictNotice } from "./ConflictNotice";
import type { Editing, Subject } from "./useEditing";

type Props = { subject: Subject; editing: Editing; newName: string | null };

/** Says what saving will do when that is not the usual, and why it failed if it did. */
export function SaveNotices({ subject: { saved, collection }, editing, newName }: Props) {
  const { error } = editing.saving;
  const conflict = saved && editing.outdated && !newName;

  if (editing.readOnlyReason) {
    return (
      <Notice banner icon={IconLock}>
        {editing.readOnlyReason}
      </Notice>
    );
  }

  return (
    <>
      {conflict && <ConflictNotice theirs={saved} onSaveOver={() => editing.save(saved.version)} />}
      {saved && newName && (
        <Notice banner>
          The name has changed, so saving adds <b>{newName}</b> to your {collection}. <b>{saved.metadata.name}</b> stays
          as it is.
        </Notice>
      )}
      {error && !(conflict && hasStatus(error, 409)) && (
        <Notice banner tone="danger">
          Not saved. <Message>{explain(error, newName)}</Message>
        </Notice>
      )}
    </>
  );
}

function explain(error: Error, newName: string | null): string {
  if (newName && hasStatus(error, 409)) return `The name \`${newName}\` is taken: choose another in \`metadata.name\`.`;
  const first = error instanceof ApiError && error.diagnostics.find(({ severity }) => severity === "error");
  return first ? `Line ${first.line}: ${first.message}` : error.message;
}
