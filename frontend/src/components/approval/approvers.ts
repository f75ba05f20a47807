import type { Approval } from "@/api/types";

const ROLES = new Map([
  ["role:viewer", "any member"],
  ["role:editor", "editors and admins"],
  ["role:admin", "admins"],
]);

const anyOf = new Intl.ListFormat("en", { type: "disjunction" });

/** Who may approve, as a sentence. */
export function describeApprovers({ approvers, self_approval, started_by, trigger }: Approval): string {
  const who = anyOf.format(approvers.map((approver) => ROLES.get(approver) ?? approver.replace(/^user:/, "")));
  const barred = `, except ${started_by}, ${trigger ? `the ${trigger.kind}'s starter, and whoever saved it` : "who started it"}`;
  return `Open to ${who}${self_approval ? "" : barred}.`;
}
