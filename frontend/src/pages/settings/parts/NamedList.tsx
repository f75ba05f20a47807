import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { type ComponentType, Fragment, type ReactNode } from "react";
import { useWorkspace } from "@/workspace";
import { AddButton } from "./AddButton";
import { CardList } from "./CardList";
import { Panel } from "./Panel";

type Props<Item> = {
  title: string;
  about: ReactNode;
  listing: UseInfiniteQueryResult<Item[]>;
  /** What to suggest while there are none. */
  advice: string;
  /** How an admin adds one, if that is done here. */
  adding?: { noun: string; Form: ComponentType<{ taken?: string[] }> };
  children: (item: Item) => ReactNode;
};

/** A tab that lists the workspace's things of one sort by name. */
export function NamedList<Item extends { name: string }>({ listing, advice, adding, children, ...panel }: Props<Item>) {
  const { needsAdmin } = useWorkspace();
  const add = adding && (
    <AddButton label={`New ${adding.noun}`} blocked={needsAdmin(`add ${adding.noun}s`)}>
      <adding.Form taken={listing.data?.map(({ name }) => name)} />
    </AddButton>
  );
  return (
    <Panel {...panel} action={add}>
      <CardList listing={listing} empty={`There are none yet. ${advice}`}>
        {(all) =>
          all
            .toSorted((one, other) => one.name.localeCompare(other.name))
            .map((item) => <Fragment key={item.name}>{children(item)}</Fragment>)
        }
      </CardList>
    </Panel>
  );
}
