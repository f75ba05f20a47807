import type { Member } from "@/api/types";
import { DisableForm, EnableForm, LeaveForm, PasswordLinkForm, RemoveForm } from "./memberForms";

/** The entries for a menu about a person or a service account. */
export function memberActions(member: Member) {
  const { username } = member;
  return {
    resetPassword: {
      label: "Reset password",
      title: `Reset the password of ${username}?`,
      dialog: <PasswordLinkForm member={member} />,
    },
    switchAccess: member.disabled
      ? { label: "Enable", title: `Enable ${username}?`, dialog: <EnableForm member={member} /> }
      : { label: "Disable", title: `Disable ${username}?`, dialog: <DisableForm member={member} /> },
    remove: { label: "Remove", title: `Remove ${username}?`, danger: true, dialog: <RemoveForm member={member} /> },
    leave: { label: "Leave", title: "Leave this workspace?", danger: true, dialog: <LeaveForm member={member} /> },
  };
}
