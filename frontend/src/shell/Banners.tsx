import { Anchor } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconBellOff, IconCoins, IconPlugConnectedX, IconShieldOff, IconWorldOff } from "@tabler/icons-react";
import { Link, useMatch } from "react-router";
import { useFailingChannels } from "@/api/channels";
import { useBudget } from "@/api/insights";
import type { Session } from "@/api/types";
import { Notice } from "@/components/feedback/Notice";
import { listOf } from "@/lib/lists";
import { useWorkspace } from "@/workspace";

// A drop that mends at once is not worth a banner.
const GRACE_MS = 1000;

export function Banners({ connected, session }: { connected: boolean; session: Session }) {
  const [connectedLately] = useDebouncedValue(connected, GRACE_MS);
  return (
    <>
      {!connected && !connectedLately && (
        <Notice banner tone="attention" icon={IconPlugConnectedX}>
          The connection is down. This page will catch up when it is back.
        </Notice>
      )}
      {session.disk_problem && (
        <Notice banner tone="danger">
          {session.disk_problem}
        </Notice>
      )}
      {session.unconfined && (
        <Notice banner tone="attention" icon={IconShieldOff}>
          No sandbox: steps have the server's own access.
        </Notice>
      )}
      {session.network_problem && (
        <Notice banner tone="attention" icon={IconWorldOff}>
          {`Steps have no network, as ${session.network_problem}`}
        </Notice>
      )}
      <FailingChannels />
      <LowBudget />
    </>
  );
}

function FailingChannels() {
  const tab = useWorkspace().paths.settingsTab("notifications");
  const names = useFailingChannels().map((name) => `\`${name}\``);
  if (useMatch(tab) || names.length === 0) return null;
  const link = (
    <Anchor component={Link} to={tab} size="sm">
      See why
    </Anchor>
  );
  return (
    <Notice banner tone="attention" icon={IconBellOff} actions={link}>
      {`Notifications are not getting through to ${listOf(names, 3)}.`}
    </Notice>
  );
}

function LowBudget() {
  const { paths, role } = useWorkspace();
  const budget = useBudget().data;
  if (useMatch(paths.settingsTab("budget")) || !budget?.warning || role === "viewer") return null;
  const link = role === "admin" && (
    <Anchor component={Link} to={paths.settingsTab("budget")} size="sm">
      See the budget
    </Anchor>
  );
  return (
    <Notice banner tone={budget.share >= 1 ? "danger" : "attention"} icon={IconCoins} actions={link}>
      {budget.warning}
    </Notice>
  );
}
