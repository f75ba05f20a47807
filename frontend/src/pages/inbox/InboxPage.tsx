import { useHotkeys } from "@mantine/hooks";
import { IconChecks } from "@tabler/icons-react";
import { Navigate, useNavigate, useParams } from "react-router";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { LinkTabs } from "@/components/layout/LinkTabs";
import { PageHeader } from "@/components/layout/PageHeader";
import { ScrollPane } from "@/components/layout/ScrollPane";
import { LoadMore } from "@/components/list/LoadMore";
import { useIsPhone } from "@/lib/useIsPhone";
import { useUrlState } from "@/lib/useUrlState";
import { useWorkspace } from "@/workspace";
import classes from "./inbox.module.css";
import { RequestList } from "./RequestList";
import { Request } from "./request/Request";
import { useRequests } from "./useRequests";
import { FOR_ME, VIEWS } from "./views";

/** Only the address says which request is open, and deciding never changes it: a second click cannot hit another. */
export function InboxPage() {
  const { name: open } = useParams();
  const { paths } = useWorkspace();
  const navigate = useNavigate();
  const isPhone = useIsPhone();
  const [url] = useUrlState<"view">();
  const view = VIEWS.find(({ search }) => search === `?view=${url.view}`) ?? FOR_ME;
  const { listing, requests } = useRequests(view, open);
  const pathOf = (name: string) => paths.request(name) + view.search;

  const place = requests?.findIndex(({ name }) => name === open) ?? -1;
  // The requests below this one come first, and then any above it.
  const others = requests ? [...requests.slice(place + 1), ...requests.slice(0, Math.max(place, 0))] : [];
  const waiting = others.find(({ can_decide }) => can_decide);

  function move(by: 1 | -1) {
    const next = requests?.[place + by];
    if (next) void navigate(pathOf(next.name), { replace: true });
  }
  useHotkeys([
    ["j", () => move(1)],
    ["k", () => move(-1)],
  ]);

  // A cached list may begin with a request that has been decided since.
  const first = listing.isFetching ? undefined : requests?.[0];
  const tabs = VIEWS.map((tab) => ({ to: paths.inbox + tab.search, label: tab.label, current: tab === view }));

  return (
    <div className={classes.inbox} data-open={Boolean(open)} data-empty={!open && requests?.length === 0}>
      {!open && !isPhone && first && <Navigate to={pathOf(first.name)} replace />}
      <div className={classes.list}>
        <PageHeader title="Inbox">
          <LinkTabs label="Views of the inbox" tabs={tabs} />
        </PageHeader>
        <ScrollPane>
          <Loaded query={{ ...listing, data: requests }}>
            {(shown) =>
              shown.length > 0 ? (
                <RequestList requests={shown} open={open} pathOf={pathOf} />
              ) : (
                <EmptyState icon={IconChecks} title={view.empty.title}>
                  {view.empty.advice}
                </EmptyState>
              )
            }
          </Loaded>
          <LoadMore listing={listing} />
        </ScrollPane>
      </div>
      {open && (
        <Request key={open} name={open} backTo={paths.inbox + view.search} nextTo={waiting && pathOf(waiting.name)} />
      )}
    </div>
  );
}
