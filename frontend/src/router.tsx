import { createBrowserRouter, Navigate } from "react-router";
import { Loading } from "@/components/feedback/Loading";
import { Crashed, NoSuchPage } from "@/shell/Fallbacks";
import { Home, SignedIn, Workspace } from "@/shell/gates";

// Each of these loads when its page is first opened.
const pages = {
  signIn: async () => (await import("@/pages/sign-in/SignInPage")).SignInPage,
  setPassword: async () => (await import("@/pages/sign-in/SetPasswordPage")).SetPasswordPage,
  invite: async () => (await import("@/pages/invite/InvitePage")).InvitePage,
  newWorkspace: async () => (await import("@/pages/new-workspace/NewWorkspacePage")).NewWorkspacePage,
  settings: async () => (await import("@/pages/settings/SettingsPage")).SettingsPage,
  inbox: async () => (await import("@/pages/inbox/InboxPage")).InboxPage,
  flows: async () => (await import("@/pages/flows/FlowsPage")).FlowsPage,
  newFlow: async () => (await import("@/pages/new-flow/NewFlowPage")).NewFlowPage,
  flow: async () => (await import("@/pages/flow/FlowPage")).FlowPage,
  executions: async () => (await import("@/pages/executions/ExecutionsPage")).ExecutionsPage,
  execution: async () => (await import("@/pages/execution/ExecutionPage")).ExecutionPage,
  agents: async () => (await import("@/pages/agents/AgentsPage")).AgentsPage,
  newAgent: async () => (await import("@/pages/agent/NewAgentPage")).NewAgentPage,
  agent: async () => (await import("@/pages/agent/AgentPage")).AgentPage,
};

const workspacePages = [
  { index: true, element: <Navigate to="inbox" replace /> },
  { path: "inbox/:name?", lazy: { Component: pages.inbox } },
  { path: "flows", lazy: { Component: pages.flows } },
  { path: "new-flow/:tab?", lazy: { Component: pages.newFlow } },
  { path: "flows/:name/:tab?", lazy: { Component: pages.flow } },
  { path: "executions", lazy: { Component: pages.executions } },
  { path: "executions/:name/:tab?", lazy: { Component: pages.execution } },
  { path: "agents", lazy: { Component: pages.agents } },
  { path: "new-agent/:tab?", lazy: { Component: pages.newAgent } },
  { path: "agents/:name/:tab?", lazy: { Component: pages.agent } },
  { path: "settings/:tab?/:name?", lazy: { Component: pages.settings } },
  { path: "*", Component: NoSuchPage },
];

export const router = createBrowserRouter([
  {
    ErrorBoundary: Crashed,
    HydrateFallback: Loading,
    children: [
      { path: "/sign-in", lazy: { Component: pages.signIn } },
      { path: "/set-password", lazy: { Component: pages.setPassword } },
      { path: "/invite", lazy: { Component: pages.invite } },
      {
        Component: SignedIn,
        children: [
          { path: "/", Component: Home },
          { path: "/new-workspace", lazy: { Component: pages.newWorkspace } },
          {
            path: "/w/:workspace",
            Component: Workspace,
            // Inside the shell, so that a page that throws leaves the way to the others.
            children: [{ ErrorBoundary: Crashed, HydrateFallback: Loading, children: workspacePages }],
          },
        ],
      },
      { path: "*", Component: NoSuchPage },
    ],
  },
]);
