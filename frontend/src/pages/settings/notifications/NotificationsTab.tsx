import { useChannels } from "@/api/channels";
import { AddButton } from "../parts/AddButton";
import { CardList } from "../parts/CardList";
import { Panel } from "../parts/Panel";
import { ChannelForm } from "./ChannelForm";
import { ChannelRow } from "./ChannelRow";

export function NotificationsTab() {
  const channels = useChannels();
  const add = (
    <AddButton label="New channel">
      <ChannelForm taken={channels.data?.map(({ name }) => name)} />
    </AddButton>
  );
  return (
    <Panel
      title="Notifications"
      about="The channels in which Sayso tells the team about requests and failures. Each person chooses their own under Messages."
      action={add}
    >
      <CardList
        listing={channels}
        empty="There are none yet. Add email, Slack or a webhook, so that no request waits unseen."
      >
        {(all) => all.map((channel) => <ChannelRow key={channel.name} channel={channel} />)}
      </CardList>
    </Panel>
  );
}
