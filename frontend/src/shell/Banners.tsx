import { useDebouncedValue } from "@mantine/hooks";
import { IconPlugConnectedX, IconShieldOff } from "@tabler/icons-react";
import { useLiveUpdates } from "@/api/live";
import { Notice } from "@/components/feedback/Notice";
import { useWorkspace } from "@/workspace";

// A drop that mends at once is not worth a banner.
const GRACE_MS = 1000;

export function Banners({ unconfined }: { unconfined: boolean }) {
  const { connected } = useLiveUpdates(useWorkspace().workspace);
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
