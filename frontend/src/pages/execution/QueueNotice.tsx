import { Anchor } from "@mantine/core";
import { IconHourglass } from "@tabler/icons-react";
import { Fragment } from "react";
import { Link } from "react-router";
import type { Execution } from "@/api/types";
import { Notice } from "@/components/feedback/Notice";
import { formatCount } from "@/lib/plural";
import { useWorkspace } from "@/workspace";

/** Whom an execution waits for, while its flow's `concurrency` holds it back. */
export function QueueNotice({ queue }: Pick<Execution, "queue">) {
  const { paths } = useWorkspace();
  // If no execution holds a place, this one is being admitted right now.
  if (!queue || queue.holders.length === 0) return null;
  const link = (name: string) => (
    <Anchor component={Link} to={paths.execution(name)} inherit>
      {name}
    </Anchor>
  );
  return (
    <Notice banner icon={IconHourglass}>
      {queue.behind ? (
        <>
          Number {formatCount(queue.place)} in the queue, behind {link(queue.behind)}.
        </>
      ) : (
        "Next in the queue."
      )}{" "}
      Under way:{" "}
      {queue.holders.map((name, index) => (
        <Fragment key={name}>
          {index > 0 && ", "}
          {link(name)}
        </Fragment>
      ))}
      .
    </Notice>
  );
}
