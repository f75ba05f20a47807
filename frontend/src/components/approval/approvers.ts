import type { Approval } from "@/api/types";
import { listOf } from "@/lib/lists";

const ROLES = new Map([
  ["role:viewer", { all: "any member", one: "any member" }],
  ["role:editor", { all: "editors and admins", one: "an editor or admin" }],
  ["role:admin", { all: "admins", one: "an admin" }],
]);

export const ROLE_APPROVERS = [...ROLES.keys()];

const anyOf = new Intl.ListFormat("en-GB", { type: "disjunction" });

function inWords(approver: string): string {
  return ROLES.get(approver)?.all ?? approver.replace(/^user:/, "").replace(/^group:/, "the group ");
}

/** One person of a role or a group. */
export function oneOf(approver: string): string {
  return ROLES.get(approver)?.one ?? `someone in ${inWords(approver)}`;
}

export function allOf(approvers: string[]): string {
  return listOf(approvers.map(inWords), approvers.length);
}

/** Who may approve, as a sentence. */
export function describeApprovers({ approvers, self_approval, started_by, trigger }: Approval): string {
  const who = anyOf.format(approvers.map(inWords));
  const barred = `, except ${started_by}, ${trigger ? `the ${trigger.kind}'s starter, and whoever saved it` : "who started it"}`;
  return `Open to ${who}${self_approval ? "" : barred}.`;
}
