import { useCancelAsk } from "@/api/approvals";
import type { Approval } from "@/api/types";
import { Confirmation } from "@/components/dialog/Confirmation";
import { Dialog } from "@/components/dialog/Dialog";

export default function WithdrawDialog({ approval, onClose }: { approval: Approval; onClose: () => void }) {
  return (
    <Dialog title="Withdraw this request?" opened onClose={onClose}>
      <Confirmation action="Withdraw it" mutation={useCancelAsk(approval)}>
        Nobody can decide it afterwards. The program that asked is told that it is not approved.
      </Confirmation>
    </Dialog>
  );
}
