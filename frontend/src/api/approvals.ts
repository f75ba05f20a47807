import { queryOptions, skipToken, useMutation, useQueries, useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import { useListing } from "./listing";
import { refresh } from "./queryClient";
import type { Approval, ApprovalState, Decision } from "./types";

export type Search = { q?: string; flow?: string; input?: string[]; decided_by?: string };
export type ApprovalFilter = Search & { mine?: boolean; closed?: boolean; voted?: boolean; state?: ApprovalState };

export function useApprovals(filter: ApprovalFilter | undefined) {
  const { workspace } = useWorkspace();
  return useListing(
    [...keys.approvals(workspace), "list", filter],
    (cursor) => body(api.GET(`${WS}/approvals`, { params: { path: { workspace }, query: { ...filter, cursor } } })),
    { keepWhileLoading: false, enabled: Boolean(filter) },
  );
}

export function useApproval(name: string | undefined) {
  return useQuery(approvalQuery(useWorkspace().workspace, name));
}

export function useSeveralApprovals(names: string[]) {
  const { workspace } = useWorkspace();
  return useQueries({ queries: names.map((name) => approvalQuery(workspace, name)) });
}

function approvalQuery(workspace: string, name: string | undefined) {
  return queryOptions({
    queryKey: [...keys.approvals(workspace), "one", name],
    queryFn: name
      ? () => body(api.GET(`${WS}/approvals/{name}`, { params: { path: { workspace, name } } }))
      : skipToken,
  });
}

/** What there is to decide a request by. It is refreshed with its execution or, if it has none, with the requests. */
export function useBriefing({ name, execution }: Approval) {
  const { workspace } = useWorkspace();
  const owner = execution ? keys.execution(workspace, execution) : keys.approvals(workspace);
  return useQuery({
    queryKey: [...owner, "briefing", name],
    queryFn: () => body(api.GET(`${WS}/approvals/{name}/briefing`, { params: { path: { workspace, name } } })),
  });
}

/** How many requests wait for the signed-in person, or nothing if none does. The server stops counting at 100. */
export function useInboxCount(): string {
  const { workspace } = useWorkspace();
  const { data } = useQuery({
    queryKey: [...keys.approvals(workspace), "count"],
    queryFn: () => body(api.GET(`${WS}/inbox`, { params: { path: { workspace } } })),
    refetchOnMount: false,
  });
  if (!data?.waiting) return "";
  return data.waiting > 99 ? "99+" : String(data.waiting);
}

/** Decides the request as it was shown: the server refuses if its digest is no longer current. */
export function useDecide({ name, digest, execution }: Approval, onSuccess: () => void) {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: (vote: { decision: Decision; comment: string; fields?: Record<string, string> }) =>
      api.POST(`${WS}/approvals/{name}/decision`, { params: { path: { workspace, name } }, body: { ...vote, digest } }),
    onSuccess,
    onSettled: () => refreshAfterVote(workspace, execution),
  });
}

/** Decides each request as it was shown. The answer says which were refused, and why. */
export function useDecideTogether() {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: ({ shown, ...vote }: { decision: "approve" | "deny"; comment: string; shown: Approval[] }) => {
      const requests = shown.map(({ name, digest }) => ({ name, digest }));
      return body(api.POST(`${WS}/decisions`, { params: { path: { workspace } }, body: { ...vote, requests } }));
    },
    onSettled: () => refresh(keys.approvals(workspace)),
  });
}

export function useWithdrawVote({ name, execution }: Approval, onSuccess: () => void) {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: () => api.DELETE(`${WS}/approvals/{name}/vote`, { params: { path: { workspace, name } } }),
    onSuccess,
    onSettled: () => refreshAfterVote(workspace, execution),
  });
}

export function useReassign({ name, execution }: Approval) {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: (to: string[]) =>
      api.POST(`${WS}/approvals/{name}/reassign`, { params: { path: { workspace, name } }, body: { to } }),
    onSettled: () => refreshAfterVote(workspace, execution),
  });
}

export function useCancelAsk({ name }: Approval) {
  const { workspace } = useWorkspace();
  return useMutation({
    mutationFn: () => api.POST(`${WS}/approvals/{name}/cancel`, { params: { path: { workspace, name } } }),
    onSettled: () => refresh(keys.approvals(workspace)),
  });
}

function refreshAfterVote(workspace: string, execution: string) {
  return Promise.all([refresh(keys.approvals(workspace)), refresh(keys.execution(workspace, execution))]);
}
