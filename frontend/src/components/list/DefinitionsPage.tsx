import { IconSearch, type TablerIcon } from "@tabler/icons-react";
import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Collection } from "@/api/types";
import { useDraftedTemplates } from "@/components/editor/state/drafts";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { PageHeader } from "@/components/layout/PageHeader";
import { ScrollPane } from "@/components/layout/ScrollPane";
import { Toolbar } from "@/components/layout/Toolbar";
import { useUrlState } from "@/lib/useUrlState";
import { LoadMore } from "./LoadMore";
import { NewButton } from "./NewButton";
import { NewDrafts } from "./NewDrafts";
import { Rows } from "./Rows";
import { SearchField } from "./SearchField";

type Props<Item> = {
  collection: Collection;
  title: string;
  icon: TablerIcon;
  /** What one of them is, for a workspace that has none. */
  introduction: string;
  useListing: (search: string) => UseInfiniteQueryResult<Item[]>;
  children: (item: Item) => ReactNode;
};

/** The page that lists flows, or agents. */
export function DefinitionsPage<Item>({ collection, title, icon, introduction, useListing, children }: Props<Item>) {
  const [{ q = "" }, setUrl] = useUrlState<"q">();
  const listing = useListing(q);
  const drafted = useDraftedTemplates(collection);
  const add = <NewButton collection={collection} />;
  const listed = drafted.length > 0 ? `saved ${collection}` : collection;
  const empty = q ? (
    <EmptyState icon={IconSearch} title={`No ${listed} match`}>
      Try a shorter search.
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
      </Toolbar>
      <ScrollPane>
        {drafted.length > 0 && <NewDrafts collection={collection} search={q} templates={drafted} />}
        <Loaded query={listing}>
          {(items) => (items.length > 0 ? <Rows label={title}>{items.map(children)}</Rows> : empty)}
        </Loaded>
        <LoadMore listing={listing} />
      </ScrollPane>
    </>
  );
}
