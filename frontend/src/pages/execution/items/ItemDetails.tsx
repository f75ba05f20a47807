import { Anchor } from "@mantine/core";
import { IconChevronRight } from "@tabler/icons-react";
import { Link } from "react-router";
import type { Item } from "@/api/types";
import { CodeBlock } from "@/components/content/CodeBlock";
import { Revealed } from "@/components/content/Revealed";
import { ValuesSection } from "@/components/content/Values";
import { LOOKS } from "@/components/state/looks";
import { StateIcon } from "@/components/state/StateIcon";
import { Duration } from "@/components/Time";
import { nameOf } from "@/lib/items";
import { useWorkspace } from "@/workspace";
import classes from "./items.module.css";

export function ItemDetails({ item }: { item: Item }) {
  const { paths } = useWorkspace();
  return (
    <li>
      <details>
        <summary>
          <StateIcon state={item.state} />
          <small>{item.n}</small>
          <span>
            <Revealed>{nameOf(item)}</Revealed>
          </span>
          <small>{item.is_kept ? "Earlier attempt" : item.started_at && <Duration of={item} />}</small>
          <IconChevronRight size={14} className={classes.chevron} aria-hidden />
        </summary>
        <div>
          {item.reason && (
            <p data-tone={LOOKS[item.state].tone}>
              <Revealed>{item.reason}</Revealed>
            </p>
          )}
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
