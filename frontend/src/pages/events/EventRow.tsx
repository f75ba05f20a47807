import { Anchor } from "@mantine/core";
import { Link } from "react-router";
import { useDeleteKeyedEvent } from "@/api/keyedEvents";
import type { KeyedEvent } from "@/api/types";
import { Revealed } from "@/components/content/Revealed";
import { Tag } from "@/components/content/Tag";
import { Confirmation } from "@/components/dialog/Confirmation";
import { DialogMenu } from "@/components/dialog/DialogMenu";
import { StateIcon } from "@/components/state/StateIcon";
import { TimeAgo, TimeLeft } from "@/components/Time";
import { useWorkspace } from "@/workspace";
import classes from "./events.module.css";

export function EventRow({ event }: { event: KeyedEvent }) {
  const { paths, needsEditor } = useWorkspace();
  const { name, key, body, at, expires_at, sent_by, webhook, taken_by } = event;
  const subject = `${name} for ${key}`;
  return (
    <li>
      <StateIcon state={taken_by.length > 0 ? "Succeeded" : expires_at ? "Waiting" : "Pending"} decorative />
      <div>
        <div className={classes.title}>
          <strong>
            <Revealed>{key}</Revealed>
          </strong>
          <Tag>{name}</Tag>
        </div>
        <small>
          From {sent_by ?? `the webhook ${webhook ?? "of an earlier version"}`} <TimeAgo at={at} />
          {taken_by.map(({ execution, step }) => (
            <span key={execution}>
              {" · Taken by "}
              <Anchor component={Link} to={paths.step(execution, step)} inherit>
                {execution}
              </Anchor>
            </span>
          ))}
          {!expires_at && " · Held until its webhook is resumed"}
          {expires_at && taken_by.length === 0 && (
            <>
              {" · No step has taken it · "}
              <TimeLeft until={expires_at} />
            </>
          )}
        </small>
        {body !== "{}" && (
          <details className={classes.body}>
            <summary>
              <code>
                <Revealed>{body}</Revealed>
              </code>
            </summary>
          </details>
        )}
      </div>
      <DialogMenu
        subject={subject}
        blocked={needsEditor("delete events")}
        actions={[{ label: "Delete", title: `Delete ${subject}?`, danger: true, dialog: <DeleteForm event={event} /> }]}
      />
    </li>
  );
}

function DeleteForm({ event }: { event: KeyedEvent }) {
  return (
    <Confirmation action="Delete" mutation={useDeleteKeyedEvent(event)}>
      No step can take it from now on. One that has taken it keeps it.
    </Confirmation>
  );
}
