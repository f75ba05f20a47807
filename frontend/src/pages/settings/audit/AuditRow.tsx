import { IconChevronRight } from "@tabler/icons-react";
import type { AuditEntry } from "@/api/types";
import { Revealed } from "@/components/content/Revealed";
import { Values } from "@/components/content/Values";
import { TimeAgo } from "@/components/Time";
import { formatExact } from "@/lib/time";
import classes from "./AuditRow.module.css";
import { sentenceOf } from "./phrases";

export function AuditRow({ entry }: { entry: AuditEntry }) {
  const { who, did, what } = sentenceOf(entry);
  return (
    <li>
      <details className={classes.entry}>
        <summary>
          <IconChevronRight size={14} aria-hidden />
          <span>
            <b>{who}</b> {did} <b>{what}</b>
            {typeof entry.detail.question === "string" && (
              <q>
                <Revealed>{entry.detail.question}</Revealed>
              </q>
            )}
          </span>
          <TimeAgo at={entry.at} />
        </summary>
        <Values values={factsOf(entry)} />
      </details>
    </li>
  );
}

function factsOf({ number, at, action, subject, detail }: AuditEntry): Record<string, string> {
  return { entry: String(number), time: formatExact(at), action, subject, ...Object.fromEntries(flattened(detail)) };
}

/** A form's values and a tool call's parts each get a line, as `fields.amount`. */
function flattened(values: object, prefix = ""): [string, string][] {
  return Object.entries(values).flatMap(([name, value]): [string, string][] =>
    value && typeof value === "object" && !Array.isArray(value)
      ? flattened(value, `${prefix}${name}.`)
      : [[prefix + name, typeof value === "string" ? value : JSON.stringify(value)]],
  );
}
