import { IconPlayerPause, IconPlayerPlay } from "@tabler/icons-react";
import { usePauseTrigger, useResumeTrigger, useWebhookToken } from "@/api/triggers";
import type { Schedule, Trigger, Webhook } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { DialogButton } from "@/components/dialog/DialogButton";
import { DialogForm } from "@/components/dialog/DialogForm";
import { FailureNotice, Notice } from "@/components/feedback/Notice";
import { CopyField } from "@/components/fields/CopyField";
import { GuardedButton } from "@/components/GuardedButton";
import { TRIGGER_LOOKS } from "@/components/triggers/looks";
import { NextTimes } from "@/components/triggers/NextTimes";
import { useWorkspace } from "@/workspace";
import { BackfillForm } from "./BackfillForm";
import { FiringLog } from "./FiringLog";
import { deliveries, ResumeForm } from "./ResumeForm";
import classes from "./triggers.module.css";

const SENDERS: Record<Webhook["verify"], string> = {
  github: "GitHub's signature, or a bearer token",
  stripe: "Stripe's signature",
  slack: "Slack's signature",
  gitlab: "GitLab's token or signature",
  "standard-webhooks": "A Standard Webhooks signature",
};

export function TriggerCard({ flow, trigger }: { flow: string; trigger: Trigger }) {
  const { id, kind, schedule, webhook, inputs, paused_by, removed, starter } = trigger;
  const { needsEditor, needsAdmin } = useWorkspace();
  const [pausing, resuming] = [usePauseTrigger(flow, id), useResumeTrigger(flow, id)];
  const Icon = TRIGGER_LOOKS[kind].icon;
  const PauseIcon = paused_by ? IconPlayerPlay : IconPlayerPause;
  const button = {
    variant: "default",
    leftSection: <PauseIcon size={14} aria-hidden />,
    blocked: needsEditor("pause and resume triggers"),
  };
  const mustAsk = trigger.held > 0 || trigger.orphaned;
  const title = schedule?.summary ?? `Webhook ${webhook?.name}`;

  return (
    <section className={classes.card} aria-label={title}>
      <header>
        <Icon size={18} aria-hidden />
        <h2>{title}</h2>
        {webhook?.verify === "github" && !removed && (
          <DialogButton label="Token" title="Bearer token" variant="default" blocked={needsAdmin("see tokens")}>
            <TokenForm flow={flow} trigger={id} secret={webhook.secret} />
          </DialogButton>
        )}
        {schedule && !removed && (
          <DialogButton label="Backfill" title="Start past times" variant="default" blocked={needsEditor("run flows")}>
            <BackfillForm flow={flow} trigger={id} />
          </DialogButton>
        )}
        {mustAsk ? (
          <DialogButton
            {...button}
            label={removed ? "Run or cancel" : "Resume"}
            title={removed ? "Run or cancel what is held?" : `Resume this ${kind}?`}
          >
            <ResumeForm flow={flow} trigger={trigger} />
          </DialogButton>
        ) : (
          <GuardedButton
            {...button}
            loading={pausing.isPending || resuming.isPending}
            onClick={() => (paused_by ? resuming.mutate("run") : pausing.mutate())}
          >
            {paused_by ? "Resume" : "Pause"}
          </GuardedButton>
        )}
      </header>
      <div className={classes.body}>
        <FailureNotice error={paused_by ? resuming.error : pausing.error} />
        {paused_by && (
          <Notice tone="attention" icon={IconPlayerPause}>
            {aboutPause(trigger)}
          </Notice>
        )}
        {webhook && !removed && !webhook.secret_is_set && (
          <Notice tone="attention">
            Every delivery is refused until an admin sets the secret <code>{webhook.secret}</code> in Settings.
          </Notice>
        )}
        <dl className={classes.terms}>
          {schedule && <ScheduleTerms schedule={schedule} isPaused={Boolean(paused_by)} />}
          {webhook && !removed && <WebhookTerms webhook={webhook} />}
          <dt>Starter</dt>
          <dd>{starter}</dd>
          {Object.keys(inputs).length > 0 && (
            <>
              <dt>Inputs</dt>
              <dd>
                {Object.entries(inputs).map(([name, value]) => (
                  <code key={name}>{`${name}: ${value}`}</code>
                ))}
              </dd>
            </>
          )}
        </dl>
      </div>
      <FiringLog flow={flow} trigger={trigger} />
    </section>
  );
}

function aboutPause({ kind, paused_by, orphaned, removed, held, starter }: Trigger): string {
  const holding = held > 0 ? `It holds ${deliveries(held)}` : "It holds what is delivered";
  if (removed) return `A later version removed this webhook. ${holding} from before.`;
  const cause = orphaned ? `Paused since its starter, ${starter}, stopped being an editor` : `Paused by ${paused_by}`;
  return `${cause}. ${kind === "webhook" ? holding : "It starts nothing"} until it is resumed.`;
}

function ScheduleTerms({ schedule, isPaused }: { schedule: Schedule; isPaused: boolean }) {
  return (
    <>
      <dt>Cron</dt>
      <dd>
        <code>{schedule.cron}</code>
      </dd>
      <dt>Time zone</dt>
      <dd>{schedule.timezone}</dd>
      {!isPaused && (
        <>
          <dt>Next</dt>
          <dd>
            <NextTimes schedule={schedule} />
          </dd>
        </>
      )}
    </>
  );
}

function WebhookTerms({ webhook: { url, secret, verify, event, key, when } }: { webhook: Webhook }) {
  return (
    <>
      <dt className={classes.besideField}>Address</dt>
      <dd>
        <CopyField label="Address" value={url} quiet />
      </dd>
      <dt>Secret</dt>
      <dd>
        <code>{secret}</code>
      </dd>
      <dt>Takes</dt>
      <dd>{SENDERS[verify]}</dd>
      {event && (
        <>
          <dt>Sends</dt>
          <dd>
            <code>{`${event}, with the key ${key}`}</code>
          </dd>
        </>
      )}
      {when && (
        <>
          <dt>Only when</dt>
          <dd>
            <code>{when}</code>
          </dd>
        </>
      )}
    </>
  );
}

function TokenForm({ flow, trigger, secret }: { flow: string; trigger: number; secret: string }) {
  return (
    <DialogForm
      action="Show the token"
      mutation={useWebhookToken(flow, trigger)}
      values={undefined}
      outcome={({ token }) => <CopyField label="Token" value={token} />}
    >
      <Prose>
        {`A caller that cannot sign its requests sends this as a bearer token. It opens this webhook alone, and works until the secret ${secret} changes. GitHub takes the secret's own value instead.`}
      </Prose>
    </DialogForm>
  );
}
