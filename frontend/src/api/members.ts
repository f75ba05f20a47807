import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import { useListing } from "./listing";

export function useMembers() {
  const { workspace } = useWorkspace();
  return useListing([...keys.workspace(workspace), "members"], (cursor) =>
    body(api.GET(`${WS}/members`, { params: { path: { workspace }, query: { cursor } } })),
  );
}
