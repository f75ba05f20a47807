import type { AuditEntry } from "@/api/types";

/** What the actor did, in words that the subject follows. */
const PHRASES: Record<string, string> = {
  "account.connect_sso": "connected single sign-on for",
  "account.disable": "disabled",
  "account.enable": "enabled",
  "account.set_owner": "changed the server ownership of",
  "agent.save": "saved the agent",
  "agent.vouch": "vouched for a version of the agent",
  "approval.approve": "approved",
  "approval.ask": "asked for approval in",
  "approval.cancel": "withdrew the request",
  "approval.deny": "denied",
  "approval.reassign": "reassigned",
  "approval.request_changes": "requested changes to",
  "approval.withdraw": "withdrew their approval of",
  "drive.vouch": "vouched for the files of the drive",
  "environment.delete": "deleted the environment",
  "environment.set": "saved the environment",
  "event.delete": "deleted an event",
  "event.send": "sent the event",
  "execution.cancel": "cancelled",
  "execution.delete": "deleted the execution",
  "execution.event": "sent an event to",
  "execution.release": "released the held execution",
  "execution.retry": "retried a step of",
  "execution.start": "started",
  "flow.save": "saved the flow",
  "flow.vouch": "vouched for a version of the flow",
  "group.delete": "deleted the group",
  "group.follow_sso": "followed single sign-on in the group",
  "group.set": "saved the group",
  "invitation.accept": "accepted an invitation for",
  "invitation.create": "invited",
  "invitation.revoke": "revoked an invitation for",
  "mcp_server.delete": "deleted the MCP server",
  "mcp_server.set": "saved the MCP server",
  "member.add": "added the member",
  "member.change_role": "changed the role of",
  "member.end_cover": "ended the cover for",
  "member.remove": "removed the member",
  "member.set_cover": "named a delegate for",
  "notification.delete": "deleted the channel",
  "notification.set": "saved the channel",
  "password.create_link": "made a password link for",
  "password.set": "set the password of",
  "provider.delete": "deleted the provider",
  "provider.set": "saved the provider",
  "receipt.seal": "sealed the receipt of",
  "secret.delete": "deleted the secret",
  "secret.protect": "changed the protection of the secret",
  "secret.set": "set the secret",
  "server.restore": "restored the backup of",
  "session.fail": "failed to sign in as",
  "session.sign_in": "signed in as",
  "session.sign_out": "signed out of",
  "token.create": "made a token for",
  "token.revoke": "revoked a token of",
  "trigger.pause": "paused a trigger of",
  "trigger.resume": "resumed a trigger of",
  "trigger.reveal_token": "saw the token of a webhook of",
  "trigger.take_over": "took over a trigger of",
  "variable.delete": "deleted the variable",
  "variable.set": "set the variable",
  "workspace.create": "created the workspace",
};

/** The same, for what people do to their own accounts. No subject follows. */
const OWN_PHRASES: Record<string, string> = {
  "account.connect_sso": "connected single sign-on",
  "member.add": "joined",
  "member.end_cover": "ended their cover",
  "member.remove": "left",
  "member.set_cover": "named their delegate",
  "password.set": "set their password",
  "session.sign_in": "signed in",
  "session.sign_out": "signed out",
  "token.create": "made a token",
  "token.revoke": "revoked a token",
};

/** Each family of actions, followed by its members. The server filters by either. */
export const ACTIONS = [...new Set(Object.keys(PHRASES).flatMap((action) => [action.replace(/\..*/, ""), action]))];

export function sentenceOf({ actor, action, subject }: AuditEntry) {
  const own = actor === subject && OWN_PHRASES[action];
  return {
    who: actor ?? (action === "session.fail" ? "Someone" : "The server"),
    did: own || (PHRASES[action] ?? action),
    what: own ? "" : subject,
  };
}
