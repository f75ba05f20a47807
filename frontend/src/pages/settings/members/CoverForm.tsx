import { Select, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { useEndCover, usePeople, useSetCover } from "@/api/members";
import type { Member } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { Confirmation } from "@/components/dialog/Confirmation";
import { DialogForm } from "@/components/dialog/DialogForm";
import { localDay } from "@/lib/time";

const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export function describeCover({ delegate }: Member): string | undefined {
  return delegate ? `Covered by ${delegate.to} until ${day.format(new Date(delegate.until))}` : undefined;
}

export function CoverForm({ member: { username, delegate } }: { member: Member }) {
  const [to, setTo] = useState(delegate?.to ?? null);
  const [lastDay, setLastDay] = useInputState(delegate ? localDay(new Date(delegate.until)) : "");
  const until = new Date(`${lastDay}T23:59:59`).toJSON();
  return (
    <DialogForm
      action="Save"
      mutation={useSetCover(username)}
      values={{ to: to ?? "", until }}
      disabled={!(to && until)}
    >
      <Prose>
        {`From now on, the delegate can also decide the requests that name ${username}. They get no role and no group, and the record shows both people.`}
      </Prose>
      <Select
        label="Delegate"
        placeholder="Choose a person"
        searchable
        limit={50}
        nothingFoundMessage="Nobody here has such a name."
        data={usePeople().filter((name) => name !== username)}
        value={to}
        onChange={setTo}
      />
      <TextInput type="date" label="Last day" min={localDay(new Date())} value={lastDay} onChange={setLastDay} />
    </DialogForm>
  );
}

export function EndCoverForm({ member: { username, delegate } }: { member: Member }) {
  return (
    <Confirmation action="End cover" mutation={useEndCover(username)}>
      {`The votes that ${delegate?.to} gave for ${username} on requests that are still open lapse.`}
    </Confirmation>
  );
}
