import { Group, PasswordInput, TextInput } from "@mantine/core";
import { type ChangeEvent, useState } from "react";
import { useContacts } from "@/api/contacts";
import { OneOf } from "@/components/fields/Options";
import { VERBATIM } from "@/components/fields/verbatim";
import { type Email, emailAddress, type Webhook, webhookAddress } from "./addresses";

/** Each set of fields tells the address that it makes, whenever one of them changes. */
type Props = { onChange: (address: string) => void };

const USUAL_PORTS = { starttls: "587", ssl: "465", insecure: "25" };
const ENCRYPTIONS = [
  { value: "starttls", label: "STARTTLS" },
  { value: "ssl", label: "TLS" },
  { value: "insecure", label: "None" },
] as const;

const SLACK_WAYS = [
  { value: "app", label: "Sayso's app, with buttons" },
  { value: "webhook", label: "A webhook" },
] as const;

function useFields<Values extends Record<string, string>>(initial: Values, onChange: (values: Values) => void) {
  const [values, setValues] = useState(initial);

  function set<Name extends keyof Values>(name: Name, value: Values[Name] | string) {
    const next = { ...values, [name]: value };
    setValues(next);
    onChange(next);
  }

  const field = (name: keyof Values) => ({
    ...VERBATIM,
    value: values[name],
    onChange: (event: ChangeEvent<HTMLInputElement>) => set(name, event.currentTarget.value),
  });
  return { values, set, field };
}

export function EmailFields({ onChange }: Props) {
  const { values, set, field } = useFields<Email>(
    { host: "", port: "", mode: "starttls", user: "", password: "", from: "", to: "" },
    (email) => onChange(emailAddress(email)),
  );
  return (
    <>
      <Group gap="sm" grow>
        <TextInput label="To" type="email" multiple placeholder="team@example.com" required {...field("to")} />
        <TextInput label="From" type="email" placeholder="sayso@example.com" required {...field("from")} />
      </Group>
      <Group gap="sm">
        <TextInput label="SMTP server" flex={1} placeholder="smtp.example.com" required {...field("host")} />
        <TextInput label="Port" w={88} pattern="\d+" placeholder={USUAL_PORTS[values.mode]} {...field("port")} />
      </Group>
      <OneOf label="Encryption" options={ENCRYPTIONS} value={values.mode} onChange={(mode) => set("mode", mode)} />
      <Group gap="sm" grow>
        <TextInput label="SMTP username" placeholder="If it needs one" {...field("user")} />
        <PasswordInput label="SMTP password" {...field("password")} autoComplete="new-password" />
      </Group>
    </>
  );
}

/** Where the server has a Slack app, a channel can get requests through that, with their buttons. */
export function SlackFields({ onChange }: Props) {
  const hasApp = useContacts().data?.some(({ medium, available }) => medium === "slack" && available);
  const [way, setWay] = useState<"app" | "webhook">("app");
  const Fields = hasApp && way === "app" ? SlackAppFields : SlackWebhookFields;
  return (
    <>
      {hasApp && <OneOf label="Through" options={SLACK_WAYS} value={way} onChange={setWay} />}
      <Fields onChange={onChange} />
    </>
  );
}

function SlackAppFields({ onChange }: Props) {
  const { field } = useFields({ id: "" }, ({ id }) => onChange(`slack-app://${id.trim()}`));
  return (
    <TextInput
      label="Channel ID"
      description="It is under the channel's details in Slack. Invite Sayso's app there. Everyone in the channel sees each request's values and what will run."
      placeholder="C0123ABCD"
      required
      {...field("id")}
    />
  );
}

function SlackWebhookFields({ onChange }: Props) {
  const { field } = useFields({ url: "" }, ({ url }) => onChange(url));
  return (
    <TextInput
      label="Slack webhook URL"
      description="At api.slack.com/apps, create an app, turn on Incoming Webhooks and add one for your channel. Paste its URL here."
      type="url"
      pattern="https://hooks\.slack(-gov)?\.com/.+"
      title="It starts with https://hooks.slack.com/"
      placeholder="https://hooks.slack.com/services/…"
      required
      {...field("url")}
    />
  );
}

export function WebhookFields({ onChange }: Props) {
  const { field } = useFields<Webhook>({ url: "", authorization: "" }, (webhook) => onChange(webhookAddress(webhook)));
  return (
    <>
      <TextInput
        label="URL"
        description="Sayso posts JSON to it, with a title and a message."
        type="url"
        pattern="https?://.+"
        title="It starts with https:// or http://"
        placeholder="https://example.com/hooks/sayso"
        required
        {...field("url")}
      />
      <TextInput label="Authorization header (optional)" placeholder="Bearer …" {...field("authorization")} />
    </>
  );
}

export function AddressField({ onChange }: Props) {
  const { field } = useFields({ address: "" }, ({ address }) => onChange(address));
  return (
    <TextInput
      label="Address"
      description="For Discord, Teams or Google Chat, paste the webhook URL that it gives you. For Mattermost, Telegram, ntfy, Gotify or PagerDuty, write an address as the Apprise library documents it."
      placeholder="ntfys://ntfy.example.com/approvals"
      required
      {...field("address")}
    />
  );
}
