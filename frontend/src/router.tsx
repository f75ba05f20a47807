import type { ComponentType } from "react";
import { createBrowserRouter, Navigate } from "react-router";
import { Loading } from "@/components/feedback/Loading";
import { InboxPage } from "@/pages/inbox/InboxPage";
import { Alone, Crashed, CrashedInShell, NoSuchPage } from "@/shell/Fallbacks";
import { Home, SignedIn, Workspace } from "@/shell/gates";

// Each of these loads when its page is first opened. The inbox is where everyone lands, so it comes with the shell.
const pages = {
  signIn: async () => (await import("@/pages/sign-in/SignInPage")).SignInPage,
  setPassword: async () => (await import("@/pages/sign-in/SetPasswordPage")).SetPasswordPage,
  invite: async () => (await import("@/pages/invite/InvitePage")).InvitePage,
  newWorkspace: async () => (await import("@/pages/new-workspace/NewWorkspacePage")).NewWorkspacePage,
  settings: async () => (await import("@/pages/settings/SettingsPage")).SettingsPage,
  flows: async () => (await import("@/pages/flows/FlowsPage")).FlowsPage,
  newFlow: async () => (await import("@/pages/new-flow/NewFlowPage")).NewFlowPage,
  flow: async () => (await import("@/pages/flow/FlowPage")).FlowPage,
  executions: async () => (await import("@/pages/executions/ExecutionsPage")).ExecutionsPage,
  events: async () => (await import("@/pages/events/EventsPage")).EventsPage,
  bulkActions: async () => (await import("@/pages/bulk/BulkPages")).BulkActionsPage,
  bulkAction: async () => (await import("@/pages/bulk/BulkPages")).BulkActionPage,
  execution: async () => (await import("@/pages/execution/ExecutionPage")).ExecutionPage,
  insights: async () => (await import("@/pages/insights/InsightsPage")).InsightsPage,
  agents: async () => (await import("@/pages/agents/AgentsPage")).AgentsPage,
  newAgent: async () => (await import("@/pages/agent/NewAgentPage")).NewAgentPage,
  agent: async () => (await import("@/pages/agent/AgentPage")).AgentPage,
};

/** Given `lazy` as an object instead, the router shows a blank page if the code cannot be fetched. */
function routeTo(page: () => Promise<ComponentType>) {
  return async () => ({ Component: await page() });
}

const workspacePages = [
  { index: true, element: <Navigate to="inbox" replace /> },
  { path: "inbox/:name?", Component: InboxPage },
  { path: "flows", lazy: routeTo(pages.flows) },
  { path: "new-flow/:tab?", lazy: routeTo(pages.newFlow) },
  { path: "flows/:name/:tab?", lazy: routeTo(pages.flow) },
  { path: "executions", lazy: routeTo(pages.executions) },
  { path: "executions/events/:tab?", lazy: routeTo(pages.events) },
  { path: "executions/bulk", lazy: routeTo(pages.bulkActions) },
  { path: "executions/bulk/:id", lazy: routeTo(pages.bulkAction) },
  { path: "executions/:name/:tab?", lazy: routeTo(pages.execution) },
  { path: "insights", lazy: routeTo(pages.insights) },
  { path: "agents", lazy: routeTo(pages.agents) },
  { path: "new-agent/:tab?", lazy: routeTo(pages.newAgent) },
  { path: "agents/:name/:tab?", lazy: routeTo(pages.agent) },
  { path: "settings/:tab?/:name?", lazy: routeTo(pages.settings) },
  { path: "*", Component: NoSuchPage },
];

export const router = createBrowserRouter([
  {
    errorElement: (
      <Alone>
        <Crashed />
      </Alone>
    ),
    HydrateFallback: Loading,
    children: [
      { path: "/sign-in", lazy: routeTo(pages.signIn) },
      { path: "/set-password", lazy: routeTo(pages.setPassword) },
      { path: "/invite", lazy: routeTo(pages.invite) },
      {
        Component: SignedIn,
        children: [
          { path: "/", Component: Home },
          { path: "/new-workspace", lazy: routeTo(pages.newWorkspace) },
          {
            path: "/w/:workspace",
            Component: Workspace,
            // Inside the shell, so that a page that throws leaves the way to the others.
            children: [{ ErrorBoundary: CrashedInShell, HydrateFallback: Loading, children: workspacePages }],
          },
        ],
      },
      {
        path: "*",
        element: (
          <Alone>
            <NoSuchPage />
          </Alone>
        ),
      },
    ],
  },
]);
