import { IconChevronRight } from "@tabler/icons-react";
import type { AuditEntry } from "@/api/types";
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
          </span>
          <TimeAgo at={entry.at} />
        </summary>
        <Values values={factsOf(entry)} />
      </details>
    </li>
  );
}

function factsOf({ number, at, action, subject, detail }: AuditEntry): Record<string, string> {
  const details = Object.entries(detail).map(([name, value]) => [
    name,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  return { entry: String(number), time: formatExact(at), action, subject, ...Object.fromEntries(details) };
}
