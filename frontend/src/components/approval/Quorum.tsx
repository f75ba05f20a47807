import type { Approval } from "@/api/types";
import classes from "./approval.module.css";
import { standingApprovals } from "./tally";

/** How far a request that takes several people has come. */
export function Quorum({ approval }: { approval: Approval }) {
  const given = standingApprovals(approval).length;
  if (approval.quorum === 1) return null;
  return (
    <span className={classes.quorum} role="status" aria-label="Quorum">
      <span
        data-tone="success"
        style={{ background: `conic-gradient(var(--vivid) ${given / approval.quorum}turn, var(--line-strong) 0)` }}
      />
      {given} of {approval.quorum} approvals
    </span>
  );
}
