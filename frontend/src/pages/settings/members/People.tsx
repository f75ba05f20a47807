import { Group } from "@mantine/core";
import { useState } from "react";
import { useMembers } from "@/api/members";
import type { Member } from "@/api/types";
import { Tag } from "@/components/content/Tag";
import { DialogMenu } from "@/components/dialog/DialogMenu";
import { SearchField } from "@/components/list/SearchField";
import { useWorkspace } from "@/workspace";
import { AddButton } from "../parts/AddButton";
import { CardRow } from "../parts/Card";
import { CardList } from "../parts/CardList";
import { Panel } from "../parts/Panel";
import { describeCover } from "./CoverForm";
import { InviteForm } from "./InviteForm";
import { memberActions } from "./memberActions";
import { RoleButton } from "./RoleButton";

const MOST_WITHOUT_SEARCH = 10;

export function People() {
  const { workspace, needsAdmin } = useWorkspace();
  const members = useMembers();
  const [search, setSearch] = useState("");

  const invite = (
    <AddButton label="Invite" title={`Invite someone to ${workspace}`} blocked={needsAdmin("invite people")}>
      <InviteForm />
    </AddButton>
  );
  return (
    <Panel title="Members" about="Who belongs to this workspace, and in what role." action={invite}>
      {(search || (members.data?.length ?? 0) > MOST_WITHOUT_SEARCH) && (
        <Group>
          <SearchField label="Search people" value={search} onChange={setSearch} />
        </Group>
      )}
      <CardList listing={members} empty="Nobody here has such a name.">
        {(all) =>
          all
            .filter(({ is_service, username }) => !is_service && username.includes(search.trim().toLowerCase()))
            .sort((one, other) => one.username.localeCompare(other.username))
            .map((person) => <Person key={person.username} person={person} />)
        }
      </CardList>
    </Panel>
  );
}

function Person({ person }: { person: Member }) {
  const { username, needsAdmin } = useWorkspace();
  const isMe = person.username === username;
  const { cover, resetPassword, switchAccess, remove, leave } = memberActions(person);
  const title = (
    <>
      {person.username} {isMe && <Tag>You</Tag>} {person.disabled && <Tag>Disabled</Tag>}
    </>
  );
  const onAnother = person.disabled ? [switchAccess, remove] : [...cover, resetPassword, switchAccess, remove];
  return (
    <CardRow emblem={person.username} title={title} about={describeCover(person)} faded={person.disabled}>
      <RoleButton member={person} />
      <DialogMenu
        subject={person.username}
        blocked={needsAdmin("manage members")}
        actions={isMe ? [...cover, leave] : onAnother}
      />
    </CardRow>
  );
}
