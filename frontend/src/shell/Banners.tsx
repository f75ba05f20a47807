import { useDebouncedValue } from "@mantine/hooks";
import { IconPlugConnectedX, IconShieldOff, IconWorldOff } from "@tabler/icons-react";
import { Notice } from "@/components/feedback/Notice";

// A drop that mends at once is not worth a banner.
const GRACE_MS = 1000;

type Props = { connected: boolean; unconfined: boolean; networkProblem?: string | null };

export function Banners({ connected, unconfined, networkProblem }: Props) {
  const [connectedLately] = useDebouncedValue(connected, GRACE_MS);
  return (
    <>
      {!connected && !connectedLately && (
        <Notice banner tone="attention" icon={IconPlugConnectedX}>
          The connection is down. This page will catch up when it is back.
        </Notice>
      )}
      {unconfined && (
        <Notice banner tone="attention" icon={IconShieldOff}>
          No sandbox: steps have the server's own access.
        </Notice>
      )}
      {networkProblem && (
        <Notice banner tone="attention" icon={IconWorldOff}>
          {`Steps have no network, as ${networkProblem}`}
        </Notice>
      )}
    </>
  );
}
