import { hashKey, type QueryKey } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { coalesce } from "@/lib/coalesce";
import { keys } from "./keys";
import { refresh } from "./queryClient";
import { listen } from "./socket";
import type { JournalEntry } from "./types";

const PAUSE_MS = 80;

function touchedBy(workspace: string, entry: JournalEntry): QueryKey[] {
  // A deleted execution's children and approval requests are deleted too.
  if (entry.state === "Deleted") return [keys.workspace(workspace)];
  const touched = [keys.execution(workspace, entry.execution), keys.executionLists(workspace)];
  if (entry.type === "approval") touched.push(keys.approvals(workspace));
  // The list of flows shows their recent results.
  if (entry.type === "execution") touched.push(keys.definitionLists(workspace, "flows"));
  return touched;
}

async function refreshEach(batch: QueryKey[]) {
  const distinct = new Map(batch.map((key) => [hashKey(key), key]));
  await Promise.all([...distinct.values()].map(refresh));
}

/** Keeps the workspace's queries current. A message is only a nudge: what is shown always comes from the API. */
export function useLiveUpdates(workspace: string): { connected: boolean } {
  const [connected, setConnected] = useState(true);

  useEffect(() => {
    const nudge = coalesce(refreshEach, PAUSE_MS);
    return listen(workspace, {
      onOpen() {
        setConnected(true);
        nudge(keys.workspace(workspace));
        nudge(keys.session);
      },
      onEntry: (entry) => touchedBy(workspace, entry).forEach(nudge),
      onClose() {
        setConnected(false);
        // A refused socket looks like a dropped one. The session tells whether the person may still be here.
        void refresh(keys.session);
      },
    });
  }, [workspace]);

  return { connected };
}
