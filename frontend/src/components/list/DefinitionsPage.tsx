import { IconSearch, type TablerIcon } from "@tabler/icons-react";
import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Shown } from "@/api/definitions";
import type { Collection } from "@/api/types";
import { useDraftedTemplates } from "@/components/editor/state/drafts";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { PageHeader } from "@/components/layout/PageHeader";
import { ListPane } from "@/components/layout/ScrollPane";
import { Toolbar } from "@/components/layout/Toolbar";
import { useUrlState } from "@/lib/useUrlState";
import { Choice } from "./Choice";
import { LoadMore } from "./LoadMore";
import { NewButton } from "./NewButton";
import { NewDrafts } from "./NewDrafts";
import { Rows } from "./Rows";
import { SearchField } from "./SearchField";

const SHOWN: Record<Collection, Shown[]> = {
  flows: ["scheduled", "paused", "failing", "archived"],
  agents: ["archived"],
};

const capitalized = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

type Props<Item> = {
  collection: Collection;
  title: string;
  icon: TablerIcon;
  /** What one of them is, for a workspace that has none. */
  introduction: string;
  useListing: (search: string, show?: Shown) => UseInfiniteQueryResult<Item[]>;
  children: (item: Item) => ReactNode;
};

/** The page that lists flows, or agents. */
export function DefinitionsPage<Item>({ collection, title, icon, introduction, useListing, children }: Props<Item>) {
  const [{ q = "", show: named }, setUrl] = useUrlState<"q" | "show">();
  const show = SHOWN[collection].find((each) => each === named);
  const listing = useListing(q, show);
  const drafted = useDraftedTemplates(collection);
  const add = <NewButton collection={collection} />;
  const listed = drafted.length > 0 ? `saved ${collection}` : collection;
  const empty =
    q || show ? (
      <EmptyState icon={IconSearch} title={`No ${listed} match`}>
        {q ? "Try a shorter search." : `None is ${show}.`}
      </EmptyState>
    ) : (
      <EmptyState icon={icon} title={`No ${listed} yet`} action={add}>
        {introduction}
      </EmptyState>
    );
  return (
    <>
      <PageHeader title={title}>{add}</PageHeader>
      <Toolbar>
        <SearchField label={`Search ${collection}`} value={q} onChange={(value) => setUrl({ q: value })} />
        <Choice
          label="Show only"
          options={SHOWN[collection].map(capitalized)}
          value={show && capitalized(show)}
          onChange={(chosen) => setUrl({ show: chosen?.toLowerCase() })}
        />
      </Toolbar>
      <ListPane ready={Boolean(listing.data)}>
        {drafted.length > 0 && <NewDrafts collection={collection} search={q} templates={drafted} />}
        <Loaded query={listing}>
          {(items) => (items.length > 0 ? <Rows label={title}>{items.map(children)}</Rows> : empty)}
        </Loaded>
        <LoadMore listing={listing} />
      </ListPane>
    </>
  );
}
