import { Stack, Text } from "@mantine/core";
import { IconRobot } from "@tabler/icons-react";
import { useServiceAccounts, useVouchingRights } from "@/api/members";
import type { Member } from "@/api/types";
import { Tag } from "@/components/content/Tag";
import { DialogMenu } from "@/components/dialog/DialogMenu";
import { listOf } from "@/lib/lists";
import { memberActions } from "../members/memberActions";
import { RoleButton } from "../members/RoleButton";
import { AddButton } from "../parts/AddButton";
import { CardRow } from "../parts/Card";
import { CardList } from "../parts/CardList";
import { Panel } from "../parts/Panel";
import { TokenForm } from "../tokens/TokenForm";
import { TokenList } from "../tokens/TokenList";
import { ServiceAccountForm } from "./ServiceAccountForm";
import { VouchingForm } from "./VouchingForm";

export function ServiceAccountsTab() {
  const add = (
    <AddButton label="New account" title="New service account">
      <ServiceAccountForm />
    </AddButton>
  );
  return (
    <Panel
      title="Service accounts"
      about="For CI and other programs. They have tokens in place of a password, and can never approve."
      action={add}
    >
      <CardList listing={useServiceAccounts()} empty="There are none yet. Add one to run flows from a pipeline.">
        {(accounts) => accounts.map((account) => <ServiceAccount key={account.username} account={account} />)}
      </CardList>
    </Panel>
  );
}

function ServiceAccount({ account }: { account: Member }) {
  const { username, disabled } = account;
  const { switchAccess, remove } = memberActions(account);
  const rights = useVouchingRights(username).data;
  const vouched = [...(rights?.flows ?? []), ...(rights?.agents ?? [])];
  const vouching = rights && {
    label: "Let it vouch",
    title: `What ${username} may vouch for`,
    dialog: <VouchingForm account={username} stored={rights} />,
  };
  const title = (
    <>
      {username} {disabled && <Tag>Disabled</Tag>}
    </>
  );
  const tokens = (
    <Stack gap={10}>
      {vouched.length > 0 && (
        <Text size="sm" c="dimmed">
          It vouches for {listOf(vouched, 8)}.
        </Text>
      )}
      <TokenList account={username} empty="It has no token yet, so nothing can act as it." />
      <AddButton label="New token" title={`New token for ${username}`} variant="default" mr="auto">
        <TokenForm account={username} />
      </AddButton>
    </Stack>
  );
  return (
    <CardRow emblem={IconRobot} title={title} faded={disabled} below={!disabled && tokens}>
      <RoleButton member={account} />
      <DialogMenu subject={username} actions={[...(vouching ? [vouching] : []), switchAccess, remove]} />
    </CardRow>
  );
}
