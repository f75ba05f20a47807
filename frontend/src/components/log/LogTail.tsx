import { useMemo } from "react";
import { useLog } from "@/api/logs";
import type { AttemptId } from "@/api/types";
import { LogLine } from "./LogLine";
import { linesOf } from "./lines";
import classes from "./log.module.css";

const LINES = 8;

/** The last words of an attempt that has ended, if it printed any. */
export function LogTail({ attempt }: { attempt: AttemptId }) {
  const log = useLog(attempt, "end", false).query.data;
  const lines = useMemo(() => (log ? linesOf(log, "end").lines.filter(({ text }) => text.trim()) : []), [log]);
  if (lines.length === 0) return null;
  return (
    <section className={classes.tail} aria-label={`End of the log of ${attempt.step}`}>
      {lines.slice(-LINES).map((line, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a line is known only by its place in the log
        <div key={index}>
          <LogLine line={line} search="" />
        </div>
      ))}
    </section>
  );
}
