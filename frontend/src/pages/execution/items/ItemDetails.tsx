import { Anchor } from "@mantine/core";
import { IconChevronRight } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "react-router";
import type { Item } from "@/api/types";
import { CodeBlock } from "@/components/content/CodeBlock";
import { Message } from "@/components/content/Message";
import { Revealed } from "@/components/content/Revealed";
import { ValuesSection } from "@/components/content/Values";
import { LOOKS } from "@/components/state/looks";
import { StateIcon } from "@/components/state/StateIcon";
import { Duration } from "@/components/Time";
import { shortNameOf } from "@/lib/items";
import { useWorkspace } from "@/workspace";
import { RootCause } from "../failure/RootCause";
import classes from "./items.module.css";

export function ItemDetails({ item }: { item: Item }) {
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
