import { TagsInput, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { IconUsersGroup } from "@tabler/icons-react";
import { useState } from "react";
import { useDeleteGroup, useGroup, useGroups, useSetGroup } from "@/api/groups";
import { usePeople } from "@/api/members";
import { useSession } from "@/api/session";
import type { Group } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { Tag } from "@/components/content/Tag";
import { DialogForm } from "@/components/dialog/DialogForm";
import { DialogMenu } from "@/components/dialog/DialogMenu";
import { FailureNotice } from "@/components/feedback/Notice";
import { NameField } from "@/components/fields/NameField";
import { VERBATIM } from "@/components/fields/verbatim";
import { listOf } from "@/lib/lists";
import { useWorkspace } from "@/workspace";
import { CardRow } from "../parts/Card";
import { DependentGroups } from "../parts/Dependents";
import { NamedList } from "../parts/NamedList";
import { useIsTaken } from "../parts/useIsTaken";

const MOST_NAMED = 12;

export function GroupsTab() {
  const about = (
    <>
      An approval or a protection can name one, as in <code>group:sre</code>. Being an admin is not being in a group.
    </>
  );
  return (
    <NamedList
      title="Groups"
      about={about}
      listing={useGroups()}
      advice="Make one for each team that approves something."
      adding={{ noun: "group", Form: GroupForm }}
    >
      {(group) => <GroupRow group={group} />}
    </NamedList>
  );
}

function GroupRow({ group }: { group: Group }) {
  const { name, members, sso_group } = group;
  const title = (
    <>
      {name} {sso_group && <Tag>{`Follows ${sso_group}`}</Tag>}
    </>
  );
  return (
    <CardRow emblem={IconUsersGroup} title={title} about={listOf(members, MOST_NAMED) || "Nobody is in it."}>
      <DialogMenu
        subject={name}
        blocked={useWorkspace().needsAdmin("change groups")}
        actions={[
          { label: "Edit", title: `Edit ${name}`, dialog: <GroupForm group={group} /> },
          { label: "Delete", title: `Delete ${name}?`, danger: true, dialog: <DeleteForm name={name} /> },
        ]}
      />
    </CardRow>
  );
}

function GroupForm({ group, taken }: { group?: Group; taken?: string[] }) {
  const [name, setName] = useInputState(group?.name ?? "");
  const [members, setMembers] = useState<string[]>();
  const [followed, setFollowed] = useState<string>();
  const isTaken = useIsTaken(name, taken);
  const sso = useSession().data?.sso;
  return (
    // Only what was changed is sent, so that this undoes nothing that a sign-in has done meanwhile.
    <DialogForm
      action="Save"
      mutation={useSetGroup()}
      values={{ name, members, sso_group: followed }}
      disabled={isTaken}
    >
      {!group && (
        <NameField
          placeholder="sre"
          value={name}
          onChange={setName}
          error={isTaken && "There is already a group of that name."}
        />
      )}
      <TagsInput
        label="People"
        description={group && "Someone who leaves loses the open votes that they gave for this group."}
        placeholder="Choose or type a username"
        data={usePeople()}
        limit={50}
        splitChars={[",", " "]}
        value={members ?? group?.members ?? []}
        onChange={setMembers}
      />
      {(sso || group?.sso_group) && (
        <TextInput
          label="Follows this group of single sign-on (optional)"
          description="People join or leave each time that they sign in that way."
          {...VERBATIM}
          value={followed ?? group?.sso_group ?? ""}
          onChange={(event) => setFollowed(event.currentTarget.value)}
        />
      )}
    </DialogForm>
  );
}

function DeleteForm({ name }: { name: string }) {
  const { paths } = useWorkspace();
  const { data, error, isPending } = useGroup(name);
  const users = [
    { title: "Flows that name it", items: data?.flows.map((name) => ({ name, to: paths.flow(name) })) ?? [] },
    { title: "Agents that name it", items: data?.agents.map((name) => ({ name, to: paths.agent(name) })) ?? [] },
  ];
  return (
    <DialogForm action="Delete" mutation={useDeleteGroup(name)} values={undefined} danger disabled={isPending}>
      <Prose>
        As an approver it will stand for nobody, and a step that excludes it will fail. The open votes that rest on it
        lapse.
      </Prose>
      <FailureNotice error={error} />
      <DependentGroups groups={users} />
    </DialogForm>
  );
}
