import { useChannels } from "@/api/channels";
import { NamedList } from "../parts/NamedList";
import { ChannelForm } from "./ChannelForm";
import { ChannelRow } from "./ChannelRow";

export function NotificationsTab() {
  return (
    <NamedList
      title="Notifications"
      about="The channels in which Sayso tells the team about requests and failures. Each person chooses their own under Messages."
      listing={useChannels()}
      advice="Add email, Slack or a webhook, so that no request waits unseen."
      adding={{ noun: "channel", Form: ChannelForm }}
    >
      {(channel) => <ChannelRow channel={channel} />}
    </NamedList>
  );
}
