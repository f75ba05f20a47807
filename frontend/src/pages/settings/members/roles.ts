import type { Role } from "@/api/types";
import type { Option } from "@/components/fields/Options";

export const ROLE_NAMES: Record<Role, string> = { viewer: "Viewer", editor: "Editor", admin: "Admin" };

function option(role: Role, about: string): Option<Role> {
  return { value: role, label: ROLE_NAMES[role], about };
}

export const PERSON_ROLES = [
  option("viewer", "Follows executions, and decides requests that name them."),
  option("editor", "Also writes flows and agents, and runs them."),
  option("admin", "Also manages people and settings, and reads the audit log."),
];

export const SERVICE_ROLES = [
  option("viewer", "Reads flows, executions and logs."),
  option("editor", "Also saves flows and agents, and runs them."),
];
