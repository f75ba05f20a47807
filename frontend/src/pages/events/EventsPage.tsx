import { IconBolt } from "@tabler/icons-react";
import { useParams } from "react-router";
import { useKeyedEvents } from "@/api/keyedEvents";
import { DialogButton } from "@/components/dialog/DialogButton";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { LinkTabs } from "@/components/layout/LinkTabs";
import { PageHeader } from "@/components/layout/PageHeader";
import { ScrollPane } from "@/components/layout/ScrollPane";
import { Toolbar } from "@/components/layout/Toolbar";
import { LoadMore } from "@/components/list/LoadMore";
import { SearchField } from "@/components/list/SearchField";
import { useUrlState } from "@/lib/useUrlState";
import { useWorkspace } from "@/workspace";
import { EventRow } from "./EventRow";
import classes from "./events.module.css";
import { SendForm } from "./SendForm";

/** The events that were sent by key: at first, those that no step has taken. */
export function EventsPage() {
  const { paths, needsEditor } = useWorkspace();
  const unmatched = useParams().tab !== "all";
  const [{ key = "" }, setUrl] = useUrlState<"key">();
  const listing = useKeyedEvents({ unmatched, key });
  const search = key && `?${new URLSearchParams({ key })}`;
  const tabs = [
    { to: paths.events + search, label: "Unmatched", current: unmatched },
    { to: `${paths.events}/all${search}`, label: "All", current: !unmatched },
  ];
  const empty = (
    <EmptyState icon={IconBolt} title={`No ${unmatched ? "unmatched " : ""}event${key ? " has this key" : "s"}`}>
      An event that is sent with a key is kept for 7 days. In each flow, the oldest step that waits for it takes it.
    </EmptyState>
  );
  return (
    <>
      <PageHeader title="Events" parent={{ label: "Executions", to: paths.executions }}>
        <DialogButton label="Send an event" variant="default" blocked={needsEditor("send events")}>
          <SendForm />
        </DialogButton>
      </PageHeader>
      <Toolbar>
        <LinkTabs label="Events" tabs={tabs} />
        <SearchField label="Find a key" value={key} onChange={(typed) => setUrl({ key: typed })} />
      </Toolbar>
      <ScrollPane>
        <Loaded query={listing}>
          {(events) =>
            events.length === 0 ? (
              empty
            ) : (
              <ul className={classes.events} aria-label="Events">
                {events.map((event) => (
                  <EventRow key={event.id} event={event} />
                ))}
              </ul>
            )
          }
        </Loaded>
        <LoadMore listing={listing} />
      </ScrollPane>
    </>
  );
}
