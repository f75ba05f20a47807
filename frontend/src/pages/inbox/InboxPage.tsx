import { Button } from "@mantine/core";
import { useDebouncedValue, useHotkeys } from "@mantine/hooks";
import { IconChecks, IconSearch } from "@tabler/icons-react";
import { lazy, Suspense, useState } from "react";
import { Link, Navigate, useNavigate, useParams } from "react-router";
import type { Approval } from "@/api/types";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { Loading } from "@/components/feedback/Loading";
import { LinkTabs } from "@/components/layout/LinkTabs";
import { PageHeader } from "@/components/layout/PageHeader";
import { ScrollPane } from "@/components/layout/ScrollPane";
import { LoadMore } from "@/components/list/LoadMore";
import { areSimilar } from "@/lib/tellingApart";
import { useIsPhone } from "@/lib/useIsPhone";
import { useUrlState } from "@/lib/useUrlState";
import { useWorkspace } from "@/workspace";
import { Filters, NO_FILTERS } from "./Filters";
import classes from "./inbox.module.css";
import { canBeSelected, RequestList } from "./RequestList";
import { Request } from "./request/Request";
import { useRequests } from "./useRequests";
import { FOR_ME, VIEWS } from "./views";

const Together = lazy(() => import("./request/Together"));

// The server's limit.
const MOST_TOGETHER = 100;

/** Only the address says which request is open, and deciding never changes it: a second click cannot hit another. */
export function InboxPage() {
  const { name: open } = useParams();
  const { paths } = useWorkspace();
  const navigate = useNavigate();
  const isPhone = useIsPhone();
  const [{ together, ...url }, set] = useUrlState<"view" | "together" | keyof typeof NO_FILTERS>();
  const view = VIEWS.find(({ name }) => name === url.view) ?? FOR_ME;
  const [q] = useDebouncedValue(url.q?.trim() || undefined, 200);
  const [input] = useDebouncedValue(url.input?.includes("=") ? url.input : undefined, 200);
  const search = { q, flow: url.flow, input: input ? [input] : undefined, decided_by: url.decided_by };
  const isSearching = Object.values(search).some(Boolean);
  const { listing, requests } = useRequests(view, search, open);

  const [ticked, setTicked] = useState<string[]>([]);
  const selectable = requests?.filter(canBeSelected) ?? [];
  const selected = selectable.filter(({ name }) => ticked.includes(name));
  const select = (names: string[]) => setTicked(names.slice(0, MOST_TOGETHER));

  function queryWith(changes: Record<string, string> = {}) {
    const query = new URLSearchParams(Object.entries({ ...url, ...changes }).filter(([, value]) => value)).toString();
    return query && `?${query}`;
  }
  const pathOf = (name: string) => paths.request(name) + queryWith();
  const backTo = paths.inbox + queryWith();

  const place = requests?.findIndex(({ name }) => name === open) ?? -1;
  // The requests below this one come first, and then any above it.
  const others = requests ? [...requests.slice(place + 1), ...requests.slice(0, Math.max(place, 0))] : [];
  const waiting = others.find(({ can_decide }) => can_decide);

  // A search closes a request that it does not find, which could be taken for the similar one that it does find.
  const searchKey = JSON.stringify(search);
  const [openedWith, setOpenedWith] = useState({ open, searchKey });
  if (openedWith.open !== open) setOpenedWith({ open, searchKey });
  const isLeftBehind = open && openedWith.searchKey !== searchKey && requests && !listing.isFetching && place < 0;

  function move(by: 1 | -1) {
    const next = requests?.[place + by];
    if (next && !together) void navigate(pathOf(next.name), { replace: true });
  }
  useHotkeys([
    ["j", () => move(1)],
    ["k", () => move(-1)],
  ]);

  // A cached list may begin with a request that has been decided since.
  const first = listing.isFetching ? undefined : requests?.[0];
  const tabs = VIEWS.map((tab) => ({
    to: paths.inbox + queryWith({ view: tab.name }),
    label: tab.label,
    current: tab === view,
  }));
  const isOpen = Boolean(open || together);
  const isFiltered = Object.keys(NO_FILTERS).some((name) => name in url);
  const isEmpty = !isOpen && !isFiltered && requests?.length === 0;

  return (
    <div className={classes.inbox} data-open={isOpen} data-empty={isEmpty}>
      {!isOpen && !isPhone && first && <Navigate to={pathOf(first.name)} replace />}
      {isLeftBehind && <Navigate to={backTo} replace />}
      <div className={classes.list}>
        <PageHeader title="Inbox">
          <LinkTabs label="Views of the inbox" tabs={tabs} />
        </PageHeader>
        <Filters
          values={url}
          // What someone has decided seldom still waits.
          set={(changes) => set(changes.decided_by && view === FOR_ME ? { ...changes, view: "all" } : changes)}
        />
        <ScrollPane>
          <Loaded query={{ ...listing, data: requests }}>
            {(shown) =>
              shown.length > 0 ? (
                <RequestList
                  requests={shown}
                  open={open}
                  isSearch={isSearching}
                  pathOf={pathOf}
                  selected={namesOf(selected)}
                  onSelect={select}
                />
              ) : isSearching ? (
                <EmptyState icon={IconSearch} title="No request matches">
                  {view.name === "all"
                    ? "Try fewer words or filters."
                    : "Try fewer words or filters, or look under All."}
                </EmptyState>
              ) : (
                <EmptyState icon={IconChecks} title={view.empty.title}>
                  {view.empty.advice}
                </EmptyState>
              )
            }
          </Loaded>
          <LoadMore listing={listing} />
        </ScrollPane>
        {selected.length > 0 && (
          <Selection
            selected={selected}
            among={selectable}
            onSelect={select}
            reviewAt={paths.inbox + queryWith({ together: namesOf(selected).join(",") })}
          />
        )}
      </div>
      {open ? (
        <Request key={open} name={open} backTo={backTo} nextTo={waiting && pathOf(waiting.name)} />
      ) : (
        together && (
          <Suspense fallback={<Loading />}>
            <Together
              key={together}
              names={[...new Set(together.split(","))].slice(0, MOST_TOGETHER)}
              backTo={backTo}
            />
          </Suspense>
        )
      )}
    </div>
  );
}

function namesOf(requests: Approval[]): string[] {
  return requests.map(({ name }) => name);
}

type SelectionProps = {
  selected: Approval[];
  among: Approval[];
  onSelect: (names: string[]) => void;
  reviewAt: string;
};

function Selection({ selected, among, onSelect, reviewAt }: SelectionProps) {
  const similar = among.filter((request) => selected.some((each) => areSimilar(each, request)));
  return (
    <div className={classes.selection}>
      {similar.length > selected.length && selected.length < MOST_TOGETHER && (
        <Button variant="default" onClick={() => onSelect(namesOf(similar))}>
          Select {Math.min(similar.length, MOST_TOGETHER)} similar
        </Button>
      )}
      <Button variant="subtle" color="gray" onClick={() => onSelect([])}>
        Clear
      </Button>
      <Button component={Link} to={reviewAt}>
        Review {selected.length}
      </Button>
    </div>
  );
}
