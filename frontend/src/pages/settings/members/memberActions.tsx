import type { Member } from "@/api/types";
import { CoverForm, EndCoverForm } from "./CoverForm";
import { DisableForm, EnableForm, LeaveForm, PasswordLinkForm, RemoveForm } from "./memberForms";

/** The entries for a menu about a person or a service account. */
export function memberActions(member: Member) {
  const { username } = member;
  return {
    cover: [
      {
        label: member.delegate ? "Change cover" : "Set cover",
        title: `Cover for ${username}`,
        dialog: <CoverForm member={member} />,
      },
      ...(member.delegate
        ? [{ label: "End cover", title: `End the cover for ${username}?`, dialog: <EndCoverForm member={member} /> }]
        : []),
    ],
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
