import { Anchor } from "@mantine/core";
import { IconChevronRight } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "react-router";
import { useItemRun } from "@/api/items";
import type { AttemptId, Item } from "@/api/types";
import { CodeBlock } from "@/components/content/CodeBlock";
import { JsonTree } from "@/components/content/JsonTree";
import { Message } from "@/components/content/Message";
import { Revealed } from "@/components/content/Revealed";
import { ValuesSection } from "@/components/content/Values";
import { Loaded } from "@/components/feedback/Loaded";
import { LOOKS } from "@/components/state/looks";
import { StateIcon } from "@/components/state/StateIcon";
import { Duration } from "@/components/Time";
import { shortNameOf } from "@/lib/items";
import { useWorkspace } from "@/workspace";
import { RootCause } from "../failure/RootCause";
import { ProgramRun } from "../step/ProgramRun";
import classes from "./items.module.css";

export function ItemDetails({ item, of }: { item: Item; of: AttemptId }) {
  const { paths } = useWorkspace();
  const [open, setOpen] = useState(false);
  return (
    <li>
      <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          <StateIcon state={item.state} />
          <small>{item.n}</small>
          <span>
            <Revealed>{shortNameOf(item)}</Revealed>
          </span>
          <small>{item.is_kept ? "Earlier attempt" : item.started_at && <Duration of={item} />}</small>
          <IconChevronRight size={14} className={classes.chevron} aria-hidden />
        </summary>
        <div>
          {item.reason && (
            <p data-tone={LOOKS[item.state].tone}>
              <Message>{item.reason}</Message>
            </p>
          )}
          {open && item.execution && <RootCause execution={item.execution} through={[]} />}
          <CodeBlock>{item.item}</CodeBlock>
          <ValuesSection title="Its outputs" values={item.outputs} />
          {open && item.run_name && <ItemRun id={{ ...of, item: item.n }} />}
          {item.execution && (
            <Anchor component={Link} to={paths.execution(item.execution)} inherit>
              Open {item.execution}
            </Anchor>
          )}
        </div>
      </details>
    </li>
  );
}

function ItemRun({ id }: { id: AttemptId }) {
  return (
    <Loaded query={useItemRun(id)}>
      {({ attempt, receipt }) => (
        <>
          {attempt.json_bytes !== null && <JsonTree id={id} bytes={attempt.json_bytes} />}
          <ProgramRun id={id} attempt={attempt} receipt={receipt ?? undefined} />
        </>
      )}
    </Loaded>
  );
}
