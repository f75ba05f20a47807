import { IconShieldX } from "@tabler/icons-react";
import type { UseQueryResult } from "@tanstack/react-query";
import { Message } from "@/components/content/Message";
import { Notice } from "@/components/feedback/Notice";
import classes from "./guards.module.css";

/** What a save would ask people less than the current version does. */
export function Weakenings({ query: { data, error } }: { query: UseQueryResult<string[]> }) {
  if (error) return <Notice tone="attention">Its approvals could not be compared. {error.message}</Notice>;
  if (!data?.length) return null;
  return (
    <Notice tone="attention" icon={IconShieldX}>
      <b>This version is weaker than the last.</b>
      <ul className={classes.weakenings} aria-label="What it weakens">
        {data.map((words) => (
          <li key={words}>
            <Message>{words}</Message>
          </li>
        ))}
      </ul>
    </Notice>
  );
}
