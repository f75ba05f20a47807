import { Text } from "@mantine/core";
import { IconPlayerPause, IconPlus } from "@tabler/icons-react";
import type { FormField, Path } from "@/api/editor";
import { usePausedInDraft, useSchedulePreview } from "@/api/triggers";
import { Notice } from "@/components/feedback/Notice";
import { NextTimes } from "@/components/triggers/NextTimes";
import { useForm } from "../context";
import { freeName, itemsOf, mapOf, textFor, valueAt } from "../data";
import { type ControlProps, entriesOf } from "../entries";
import { Fields } from "../Fields";
import classes from "../form.module.css";
import { Row, Rows } from "./Rows";

/** The fields that each kind always shows, and those that it has no use for. The first makes it that kind. */
const KINDS = {
  schedule: { shown: ["cron", "timezone"], foreign: ["webhook", "secret", "verify", "event", "key", "when"] },
  webhook: { shown: ["webhook", "secret"], foreign: ["cron", "timezone"] },
};

export function TriggersControl({ fields, path, label }: Omit<ControlProps, "shape"> & { fields: FormField[] }) {
  const form = useForm();
  const items = itemsOf(form.get(path)).map(mapOf);
  const webhooks = items.map(({ webhook }) => textFor(webhook));
  const blanks = {
    Schedule: { cron: "0 9 * * MON-FRI", timezone: Intl.DateTimeFormat().resolvedOptions().timeZone },
    Webhook: { webhook: freeName("start", webhooks, "-"), secret: "WEBHOOK_SECRET" },
  };
  return (
    <>
      {items.length > 0 && (
        <Rows label={label}>
          {items.map((_, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a trigger is known only by its place in the list
            <Row key={index} label={`Trigger ${index + 1}`} onRemove={() => removeAt(index)}>
              <Trigger fields={fields} path={[...path, index]} label={`Trigger ${index + 1}`} />
            </Row>
          ))}
        </Rows>
      )}
      {!form.readOnly && (
        <div className={classes.more}>
          {Object.entries(blanks).map(([kind, blank]) => (
            <button
              key={kind}
              type="button"
              className={classes.chip}
              aria-label={`Add a ${kind.toLowerCase()}`}
              onClick={() => (items.length > 0 ? form.set([...path, items.length], blank) : form.set(path, [blank]))}
            >
              <IconPlus size={12} aria-hidden />
              {kind}
            </button>
          ))}
        </div>
      )}
    </>
  );

  function removeAt(index: number) {
    return form.set(items.length > 1 ? [...path, index] : path, null);
  }
}

function Trigger({ fields, path, label }: { fields: FormField[]; path: Path; label: string }) {
  const form = useForm();
  const isPaused = usePausedInDraft(form.good?.source ?? "").data?.includes(Number(path.at(-1)));
  const written = mapOf(form.get(path));
  const { shown, foreign } = KINDS["webhook" in written ? "webhook" : "schedule"];
  const own = fields
    .filter(({ name }) => !foreign.includes(name) || name in written)
    .map((field) => ({ ...field, required: field.name === shown[0] }));
  const entries = entriesOf(own, path).map((entry) => ({ ...entry, isProminent: shown.includes(entry.field.name) }));

  // From the text that was analyzed, which trails the typing, so that a line is previewed only once it is sound.
  const { cron, timezone = "UTC" } = mapOf(valueAt(form.good, path));
  const isSound = ["cron", "timezone"].every((name) => form.problemsAt([...path, name]).length === 0);
  return (
    <fieldset className={classes.record} aria-label={label}>
      <Fields entries={entries} />
      {isPaused ? (
        <Notice tone="attention" icon={IconPlayerPause}>
          Paused, and saving does not change that. Resume it on the Triggers tab.
        </Notice>
      ) : (
        typeof cron === "string" && isSound && <Preview cron={cron} timezone={textFor(timezone) || "UTC"} />
      )}
    </fieldset>
  );
}

function Preview({ cron, timezone }: { cron: string; timezone: string }) {
  const schedule = useSchedulePreview(cron, timezone).data;
  return (
    schedule && (
      <div className={classes.control}>
        <Text size="xs" c="dimmed">
          {schedule.summary}. Next:
        </Text>
        <NextTimes schedule={schedule} most={3} />
      </div>
    )
  );
}
