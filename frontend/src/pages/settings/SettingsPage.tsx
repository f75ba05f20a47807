import { useMediaQuery } from "@mantine/hooks";
import { IconLock } from "@tabler/icons-react";
import type { ComponentType } from "react";
import { Navigate, useParams } from "react-router";
import { useSettingsPolling } from "@/api/settings";
import { EmptyState } from "@/components/feedback/EmptyState";
import { PageHeader } from "@/components/layout/PageHeader";
import { ScrollPane } from "@/components/layout/ScrollPane";
import { useIsPhone } from "@/lib/useIsPhone";
import { NoSuchPage } from "@/shell/Fallbacks";
import { SETTINGS_TABS, type SettingsTab } from "@/shell/sections";
import { useWorkspace } from "@/workspace";
import { AccountTab } from "./account/AccountTab";
import { AuditTab } from "./audit/AuditTab";
import { BudgetTab } from "./budget/BudgetTab";
import { DrivesTab } from "./drives/DrivesTab";
import { EnvironmentsTab } from "./environments/EnvironmentsTab";
import { VariablesTab } from "./environments/VariablesTab";
import { GroupsTab } from "./groups/GroupsTab";
import { McpServersTab } from "./mcp-servers/McpServersTab";
import { MembersTab } from "./members/MembersTab";
import { MessagesTab } from "./messages/MessagesTab";
import { NotificationsTab } from "./notifications/NotificationsTab";
import { ProvidersTab } from "./providers/ProvidersTab";
import { RunnersTab } from "./runners/RunnersTab";
import { SettingsNavigation } from "./SettingsNavigation";
import classes from "./SettingsPage.module.css";
import { SecretsTab } from "./secrets/SecretsTab";
import { ServiceAccountsTab } from "./service-accounts/ServiceAccountsTab";
import { TokensTab } from "./tokens/TokensTab";

const CONTENT: Record<SettingsTab, ComponentType> = {
  members: MembersTab,
  groups: GroupsTab,
  "service-accounts": ServiceAccountsTab,
  secrets: SecretsTab,
  variables: VariablesTab,
  environments: EnvironmentsTab,
  runners: RunnersTab,
  providers: ProvidersTab,
  budget: BudgetTab,
  "mcp-servers": McpServersTab,
  notifications: NotificationsTab,
  drives: DrivesTab,
  audit: AuditTab,
  account: AccountTab,
  messages: MessagesTab,
  tokens: TokensTab,
};

export function SettingsPage() {
  const { paths, needsEditor, needsAdmin } = useWorkspace();
  const asked = useParams().tab;
  useSettingsPolling();
  const isPhone = useIsPhone();
  const isNarrow = useMediaQuery("(max-width: 62em)", undefined, { getInitialValueInEffect: false });

  if (!asked && !isNarrow) return <Navigate to={paths.settingsTab("members")} replace />;
  const current = SETTINGS_TABS.find(({ tab }) => tab === asked);
  if (asked && !current) return <NoSuchPage />;

  const locks: Partial<Record<SettingsTab, string | null>> = {
    "service-accounts": needsAdmin("manage service accounts"),
    secrets: needsEditor("see the names of secrets"),
    environments: needsEditor("see environments, since those name secrets"),
    runners: needsEditor("see runners, since those name secrets"),
    providers: needsAdmin("manage providers"),
    "mcp-servers": needsAdmin("manage MCP servers"),
    notifications: needsAdmin("manage notifications"),
    drives: needsEditor("browse drives, since secrets are not masked in files"),
    audit: needsAdmin("read the audit log"),
  };
  return (
    <>
      {isNarrow && current ? (
        <PageHeader title={isPhone ? "Settings" : current.label} parent={{ label: "Settings", to: paths.settings }} />
      ) : (
        <PageHeader title="Settings" />
      )}
      <div className={classes.settings}>
        {!(isNarrow && current) && <SettingsNavigation locks={locks} />}
        {current && <Tab key={current.tab} tab={current.tab} lock={locks[current.tab]} />}
      </div>
    </>
  );
}

function Tab({ tab, lock }: { tab: SettingsTab; lock: string | null | undefined }) {
  const Content = CONTENT[tab];
  return (
    <ScrollPane>
      {lock ? (
        <EmptyState icon={IconLock} title="Not open to your role">
          {lock}
        </EmptyState>
      ) : (
        <div className={classes.column}>
          <Content />
        </div>
      )}
    </ScrollPane>
  );
}
