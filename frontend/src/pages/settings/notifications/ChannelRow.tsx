import { IconBell, IconBrandSlack, IconMail, IconWebhook, type TablerIcon } from "@tabler/icons-react";
import { useDeleteChannel, useTestChannel } from "@/api/channels";
import { hasStatus } from "@/api/client";
import type { Channel } from "@/api/types";
import { Tag } from "@/components/content/Tag";
import { Confirmation } from "@/components/dialog/Confirmation";
import { Notice } from "@/components/feedback/Notice";
import { TimeAgo } from "@/components/Time";
import { listOf } from "@/lib/lists";
import { CardRow } from "../parts/Card";
import { ConnectionControls } from "../parts/ConnectionControls";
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
  const { name, service, topics, last_sent_at, last_error } = channel;
  const { label, icon } = SERVICES[service] ?? { label: service, icon: IconBell };
  const test = useTestChannel(name);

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
      {chosen.length > 0 && ` · Only ${listOf(chosen, 4)}`} · {last_sent_at ? "Last sent " : "Nothing sent yet"}
      {last_sent_at && <TimeAgo at={last_sent_at} />}
    </>
  );
  // A 409 is the service's refusal, which the channel remembers until it gets a new address.
  const failure = (!hasStatus(test.error, 409) && test.error?.message) || last_error;
  const testResult = failure ? (
    <Notice tone="danger">The last message failed. {failure}</Notice>
  ) : (
    test.isSuccess && <Notice tone="success">The test message was accepted. See that it arrived.</Notice>
  );

  return (
    <CardRow emblem={icon} title={title} about={about} below={testResult}>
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
