import { useMemo, useState } from "react";
import { type Search, useApproval, useApprovals } from "@/api/approvals";
import type { Approval } from "@/api/types";
import { keepInPlace } from "./keepInPlace";
import type { View } from "./views";

/** A view's requests. The open one stays among them after it is decided, until the person moves on. */
export function useRequests(view: View, search: Search, open: string | undefined) {
  const leading = useApprovals(view.leading && { ...view.leading, ...search });
  const rest = useApprovals({ ...view.filter, ...search });
  const key = JSON.stringify([view.name, search]);
  // The rest follow once all of the leading ones are there.
  const listing = view.leading && (!leading.data || leading.hasNextPage) ? leading : rest;
  const fresh = useMemo(() => {
    // A request that closes between the two answers is in both.
    const isNew = ({ name }: Approval) => !listing.data?.some((request) => request.name === name);
    return listing.data && [...(leading.data?.filter(isNew) ?? []), ...listing.data];
  }, [leading.data, listing.data]);
  const [last, setLast] = useState<{ key: string; fresh?: Approval[]; shown?: Approval[] }>({ key });

  const shown = fresh && keepInPlace((last.key === key && last.shown) || [], fresh, open);
  if (last.key !== key || last.fresh !== fresh) setLast({ key, fresh, shown });

  // The list no longer updates a request that has left it.
  const current = useApproval(open).data;
  return { listing, requests: shown?.map((request) => (request.name === current?.name ? current : request)) };
}
