import { Button, Stack } from "@mantine/core";
import { IconBrandSlack, IconMail } from "@tabler/icons-react";
import { useState } from "react";
import { useChooseTopics, useContacts, useRemoveContact, useTestContact } from "@/api/contacts";
import type { Contact, PersonalTopic } from "@/api/types";
import { Tag } from "@/components/content/Tag";
import { Confirmation } from "@/components/dialog/Confirmation";
import { DialogButton } from "@/components/dialog/DialogButton";
import { DialogMenu } from "@/components/dialog/DialogMenu";
import { Loaded } from "@/components/feedback/Loaded";
import { FailureNotice } from "@/components/feedback/Notice";
import { type Option, SomeOf } from "@/components/fields/Options";
import { Card, CardRow } from "../parts/Card";
import { lastMessage } from "../parts/lastMessage";
import { Panel } from "../parts/Panel";
import { EmailForm, SlackForm } from "./contactForms";

const TOPICS: Option<PersonalTopic>[] = [
  { value: "request", label: "A request needs my decision" },
  { value: "reminder", label: "It is about to expire" },
  { value: "escalation", label: "It is escalated" },
  { value: "decision", label: "Something that I started is decided" },
];

const MEDIA = {
  email: {
    name: "Email",
    icon: IconMail,
    Form: EmailForm,
    state: "Verified",
    invitation: "Get a link to each request. Flows can also name you by this address.",
    unavailable: "This server sends no mail. Whoever runs it can set SAYSO_EMAIL_URL.",
    add: "Add your email",
    change: "Change the address",
    remove: "Remove",
    loss: "You get no more mail, and flows can no longer choose you by this address.",
  },
  slack: {
    name: "Slack",
    icon: IconBrandSlack,
    Form: SlackForm,
    state: "Linked",
    invitation: "Get each request as a direct message, and decide it there.",
    unavailable: "This server has no Slack app. Whoever runs it can set one up.",
    add: "Link Slack",
    change: "Link another account",
    remove: "Unlink",
    loss: "You get no more messages there, and that Slack account's clicks decide nothing.",
  },
};

export function MessagesTab() {
  return (
    <Panel
      title="Your messages"
      about="How Sayso reaches you, in all your workspaces. Requests that come together are one message."
    >
      <Loaded query={useContacts()}>
        {(contacts) => (
          <Card>
            {contacts.map((contact) => (
              <ContactRow key={contact.medium} contact={contact} />
            ))}
          </Card>
        )}
      </Loaded>
    </Panel>
  );
}

function ContactRow({ contact }: { contact: Contact }) {
  const { medium, available, address } = contact;
  const { name, icon, Form, ...words } = MEDIA[medium];
  const test = useTestContact(medium);
  const last = lastMessage(contact, test);
  const choose = useChooseTopics(medium);
  const [unsaved, setUnsaved] = useState<PersonalTopic[]>();

  function change(topics: PersonalTopic[]) {
    setUnsaved(topics);
    choose.mutate(topics, { onSettled: () => setUnsaved(undefined) });
  }

  const title = (
    <>
      {name} {address && <Tag>{words.state}</Tag>}
    </>
  );
  const standing = address ? (
    <>
      {address} · {last.time}
    </>
  ) : (
    words.invitation
  );

  const choices = (
    <Stack gap={10}>
      <SomeOf
        label={`Send by ${medium === "email" ? "email" : name} when`}
        options={TOPICS}
        value={unsaved ?? contact.topics}
        onChange={change}
      />
      <FailureNotice error={choose.error} />
      {last.outcome}
    </Stack>
  );
  const actions = [
    { label: words.change, title: words.change, dialog: <Form contact={contact} /> },
    { label: words.remove, title: `${words.remove} ${address}?`, danger: true, dialog: <RemoveForm of={contact} /> },
  ];

  return (
    <CardRow
      emblem={icon}
      title={title}
      about={available ? standing : [address, words.unavailable].filter(Boolean).join(" · ")}
      below={address && available && choices}
    >
      {address && available && (
        <Button variant="default" loading={test.isPending} onClick={() => test.mutate()}>
          Test
        </Button>
      )}
      {address && <DialogMenu subject={name} actions={actions} />}
      {/* Hidden rather than removed, so that its dialog can stay to say that it worked. */}
      <DialogButton
        label={words.add}
        variant="default"
        display={address ? "none" : undefined}
        blocked={available ? null : words.unavailable}
      >
        <Form contact={contact} />
      </DialogButton>
    </CardRow>
  );
}

function RemoveForm({ of: { medium } }: { of: Contact }) {
  return (
    <Confirmation action={MEDIA[medium].remove} mutation={useRemoveContact(medium)}>
      {MEDIA[medium].loss}
    </Confirmation>
  );
}
