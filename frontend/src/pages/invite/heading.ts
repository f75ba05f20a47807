import type { InvitationPreview } from "@/api/types";
import { A_ROLE } from "@/workspace";

export function headingOf({ workspace, invited_by, role }: InvitationPreview) {
  return { title: `Join ${workspace}`, lead: `${invited_by} invited you to this Sayso workspace as ${A_ROLE[role]}.` };
}
