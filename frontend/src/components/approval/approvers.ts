const ROLES = new Map([
  ["role:viewer", "any member"],
  ["role:editor", "editors and admins"],
  ["role:admin", "admins"],
]);

const anyOf = new Intl.ListFormat("en", { type: "disjunction" });

/** An approval's `approvers` in plain words. */
export function describeApprovers(approvers: string[]): string {
  return anyOf.format(approvers.map((approver) => ROLES.get(approver) ?? approver.replace(/^user:/, "")));
}
