import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Loaded } from "@/components/feedback/Loaded";
import { LoadMore } from "@/components/list/LoadMore";
import { Card } from "./Card";
import classes from "./parts.module.css";

type Props<Item> = {
  listing: UseInfiniteQueryResult<Item[]>;
  /** What to say, and suggest, if there are no rows. */
  empty: string;
  children: (items: Item[]) => ReactNode[];
};

export function CardList<Item>({ listing, empty, children }: Props<Item>) {
  return (
    <>
      <Loaded query={listing}>
        {(items) => {
          const rows = children(items);
          return rows.length > 0 ? <Card>{rows}</Card> : <p className={classes.empty}>{empty}</p>;
        }}
      </Loaded>
      <LoadMore listing={listing} />
    </>
  );
}
