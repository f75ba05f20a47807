import type { UseMutationResult } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { useMemberDetail } from "@/api/members";
import type { MemberDetail } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { DialogForm } from "@/components/dialog/DialogForm";
import { FailureNotice, Notice } from "@/components/feedback/Notice";
import { useWorkspace } from "@/workspace";
import { type DependentGroup, DependentGroups } from "../parts/Dependents";
import { LeaverTriggers } from "./LeaverTriggers";

const OUT_OF_CUSTODY =
  "This account belongs to another workspace too, or owns the server, so only `sayso admin` on the server can do this. You can still remove it from this workspace.";

type Props<Answer> = {
  username: string;
  action: string;
  mutation: UseMutationResult<Answer, Error, void>;
  danger?: boolean;
  /** Whether the action affects the whole account. An admin may do that only to a `manageable` account. */
  affectsAccount?: boolean;
  /** The choice of what becomes of their triggers. */
  handover?: ComponentProps<typeof LeaverTriggers>["handover"];
  outcome?: (answer: Answer) => ReactNode;
  children: string;
};

/** Asks before acting on a member. It cannot be answered until what relies on them is on screen. */
export function MemberQuestion<Answer>({ username, affectsAccount, handover, children, ...form }: Props<Answer>) {
  const { data: detail, error } = useMemberDetail(username);
  const isRefused = affectsAccount && detail?.manageable === false;
  return (
    <DialogForm {...form} values={undefined} disabled={!detail || isRefused}>
      {isRefused ? (
        <Notice>{OUT_OF_CUSTODY}</Notice>
      ) : (
        <>
          <Prose>{children}</Prose>
          {detail && <MemberDependents detail={detail} isLeaving={form.danger} />}
          {detail && form.danger && (
            <LeaverTriggers username={username} triggers={detail.triggers} handover={handover} />
          )}
        </>
      )}
      <FailureNotice error={error} />
    </DialogForm>
  );
}

function MemberDependents({ detail, isLeaving = false }: { detail: MemberDetail; isLeaving?: boolean }) {
  const { paths } = useWorkspace();
  const { username, flows, agents, requests, request_count, tokens, webhooks } = detail;
  const naming: DependentGroup[] = [
    {
      title: `Flows that name ${username} as an approver`,
      items: flows.map((name) => ({ name, to: paths.flow(name) })),
    },
    {
      title: `Agents that name ${username} as an approver`,
      items: agents.map((name) => ({ name, to: paths.agent(name) })),
    },
  ];
  const leftBehind: DependentGroup[] = [
    {
      title: `Open requests that count on them${request_count > requests.length ? ` (${requests.length} of ${request_count})` : ""}`,
      items: requests.map(({ name, stranded }) => ({
        name,
        to: paths.request(name),
        about: stranded && "too few others can approve it",
      })),
    },
    {
      title: "Tokens that they made, which work until you revoke them",
      items: tokens.map(({ account, name }) => ({
        name: account,
        to: paths.settingsTab("service-accounts"),
        about: name,
      })),
    },
    {
      title: "Webhook tokens that they have seen",
      items: webhooks.map(({ flow, name, secret }) => ({
        name: `${flow}/${name}`,
        to: `${paths.flow(flow)}/triggers`,
        about: `works until you replace the secret \`${secret}\``,
      })),
    },
  ];
  return <DependentGroups groups={isLeaving ? [...naming, ...leftBehind] : naming} atRisk={isLeaving} />;
}
