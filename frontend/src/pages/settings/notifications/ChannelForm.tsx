import { TagsInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { useSetChannel } from "@/api/channels";
import { useFlows } from "@/api/definitions";
import type { Channel } from "@/api/types";
import { NameField } from "@/components/fields/NameField";
import { OneOf, SomeOf } from "@/components/fields/Options";
import { labelPair } from "@/lib/labels";
import { ConnectionForm } from "../parts/ConnectionForm";
import { AddressField, EmailFields, SlackFields, WebhookFields } from "./destinationFields";
import { TOPICS } from "./topics";

const DESTINATIONS = { Email: EmailFields, Slack: SlackFields, Webhook: WebhookFields, Other: AddressField };
const KINDS = Object.keys(DESTINATIONS) as (keyof typeof DESTINATIONS)[];
// The server never shows an address again, so an edit either keeps it or gives a whole new one.
const UNCHANGED = "Unchanged";

type Kind = keyof typeof DESTINATIONS | typeof UNCHANGED;

/** A change to the channel that it is `editing`, or a new one beside those whose names are `taken`. */
export function ChannelForm({ editing, taken }: { editing?: Channel; taken?: string[] }) {
  const [name, setName] = useInputState(editing?.name ?? "");
  const [kind, setKind] = useState<Kind>(editing ? UNCHANGED : "Email");
  const [address, setAddress] = useState("");
  const [topics, setTopics] = useState(editing?.topics ?? TOPICS.map(({ value }) => value));
  const [flows, setFlows] = useState(editing?.flows ?? []);
  const [labels, setLabels] = useState(editing?.labels ?? []);
  const [search, setSearch] = useState("");
  const offered = useFlows(search).data ?? [];

  const kinds: Kind[] = editing ? [UNCHANGED, ...KINDS] : KINDS;
  const Fields = kind === UNCHANGED ? null : DESTINATIONS[kind];
  return (
    <ConnectionForm
      noun="channel"
      taken={taken}
      mutation={useSetChannel()}
      values={{ name, topics, flows, labels, url: Fields ? address : undefined }}
    >
      {!editing && <NameField placeholder="approvals" value={name} onChange={setName} />}
      <OneOf
        label="Send by"
        options={kinds.map((value) => ({ value, label: value }))}
        value={kind}
        onChange={setKind}
      />
      {Fields && <Fields onChange={setAddress} />}
      <SomeOf label="Send when" options={TOPICS} value={topics} onChange={setTopics} />
      <TagsInput
        label="Only these flows (optional)"
        description="With no flows and no labels, it hears of every flow."
        data={offered.map(({ metadata }) => metadata.name)}
        splitChars={[",", " "]}
        onSearchChange={setSearch}
        value={flows}
        onChange={setFlows}
      />
      <TagsInput
        label="And flows with any of these labels (optional)"
        placeholder={labels.length ? undefined : "team=payments"}
        splitChars={[]}
        value={labels}
        onChange={(given) => setLabels([...new Set(given.map(labelPair))])}
      />
    </ConnectionForm>
  );
}
