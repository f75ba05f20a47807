import { IconBell, IconBrandSlack, IconMail, IconWebhook, type TablerIcon } from "@tabler/icons-react";
import { useDeleteChannel, useTestChannel } from "@/api/channels";
import type { Channel } from "@/api/types";
import { Tag } from "@/components/content/Tag";
import { Confirmation } from "@/components/dialog/Confirmation";
import { listOf } from "@/lib/lists";
import { CardRow } from "../parts/Card";
import { ConnectionControls } from "../parts/ConnectionControls";
import { lastMessage } from "../parts/lastMessage";
import { ChannelForm } from "./ChannelForm";
import { TOPICS } from "./topics";

// The keys are apprise's names for the services.
const SERVICES: Record<string, { label: string; icon: TablerIcon }> = {
  "E-Mail": { label: "Email", icon: IconMail },
  Slack: { label: "Slack", icon: IconBrandSlack },
  "Slack app": { label: "Slack app", icon: IconBrandSlack },
  JSON: { label: "Webhook", icon: IconWebhook },
};

export function ChannelRow({ channel }: { channel: Channel }) {
  const { name, service, topics } = channel;
  const { label, icon } = SERVICES[service] ?? { label: service, icon: IconBell };
  const test = useTestChannel(name);
  const last = lastMessage(channel, test);

  const title = (
    <>
      {name} <Tag>{label}</Tag>
    </>
  );
  const sent = TOPICS.filter(({ value }) => topics.includes(value)).map(({ short }) => short);
  const chosen = [...channel.flows, ...channel.labels];
  const about = (
    <>
      {sent.join(", ") || "Paused, with no topics"}
      {chosen.length > 0 && ` · Only ${listOf(chosen, 4)}`} · {last.time}
    </>
  );

  return (
    <CardRow emblem={icon} title={title} about={about} below={last.outcome}>
      <ConnectionControls
        name={name}
        isTesting={test.isPending}
        onTest={() => test.mutate()}
        editForm={<ChannelForm editing={channel} />}
        deleteForm={<DeleteForm name={name} />}
      />
    </CardRow>
  );
}

function DeleteForm({ name }: { name: string }) {
  return (
    <Confirmation action="Delete" mutation={useDeleteChannel(name)}>
      Its address is forgotten, and messages that still wait for it are dropped.
    </Confirmation>
  );
}
