import { useDebouncedValue } from "@mantine/hooks";
import { IconPlugConnectedX, IconShieldOff } from "@tabler/icons-react";
import { Notice } from "@/components/feedback/Notice";

// A drop that mends at once is not worth a banner.
const GRACE_MS = 1000;

export function Banners({ connected, unconfined }: { connected: boolean; unconfined: boolean }) {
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
    </>
  );
}
