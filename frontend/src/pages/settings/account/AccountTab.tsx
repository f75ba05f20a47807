import { IconBeach, IconPassword, IconShieldLock } from "@tabler/icons-react";
import { useEveryMember } from "@/api/members";
import { useSession } from "@/api/session";
import { Tag } from "@/components/content/Tag";
import { DialogButton } from "@/components/dialog/DialogButton";
import { Loaded } from "@/components/feedback/Loaded";
import { SsoFailure } from "@/pages/sign-in/SsoFailure";
import { A_ROLE, useWorkspace } from "@/workspace";
import { CoverForm, describeCover, EndCoverForm } from "../members/CoverForm";
import { Card, CardRow } from "../parts/Card";
import { Panel } from "../parts/Panel";
import { ConnectSsoForm } from "./ConnectSsoForm";
import { PasswordForm } from "./PasswordForm";

export function AccountTab() {
  const { username, role } = useWorkspace();
  return (
    <Loaded query={useSession()}>
      {({ is_owner, has_password, sso }) => (
        <Panel title="Your account" about="Who you are and how you sign in, in all your workspaces on this server.">
          <Card>
            <CardRow
              emblem={username}
              title={username}
              about={`You are ${A_ROLE[role]} here${is_owner ? ", and an owner of this server" : ""}.`}
            />
            <CardRow
              emblem={IconPassword}
              title="Password"
              about={has_password ? "Changing it signs you out of other browsers." : "You have none."}
            >
              <DialogButton
                label="Change password"
                variant="default"
                blocked={has_password ? null : "You sign in through single sign-on, and have no password to change."}
              >
                <PasswordForm />
              </DialogButton>
            </CardRow>
            <CoverRow />
            {sso && (
              <CardRow
                emblem={IconShieldLock}
                title="Single sign-on"
                about={`${sso.connected ? "You can" : "Connect it to"} sign in with ${sso.name}.`}
              >
                {sso.connected ? (
                  <Tag>Connected</Tag>
                ) : (
                  <DialogButton label="Connect" title={`Connect ${sso.name}`} variant="default">
                    <ConnectSsoForm />
                  </DialogButton>
                )}
              </CardRow>
            )}
          </Card>
          <SsoFailure />
        </Panel>
      )}
    </Loaded>
  );
}

function CoverRow() {
  const { username, workspace } = useWorkspace();
  const me = useEveryMember()?.find((member) => member.username === username);
  if (!me) return null;
  const about = describeCover(me) ?? "While you are away, a colleague can decide the requests that name you.";
  return (
    <CardRow emblem={IconBeach} title={`Cover in ${workspace}`} about={about}>
      {me.delegate && (
        <DialogButton label="End cover" title="End your cover?" variant="default">
          <EndCoverForm member={me} />
        </DialogButton>
      )}
      <DialogButton
        label={me.delegate ? "Change cover" : "Set cover"}
        title={`Cover for ${username}`}
        variant="default"
      >
        <CoverForm member={me} />
      </DialogButton>
    </CardRow>
  );
}
