import { Anchor } from "@mantine/core";
import type { UseMutationResult } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { Link } from "react-router";
import { useMemberDetail } from "@/api/members";
import { Prose } from "@/components/content/Prose";
import { DialogForm } from "@/components/dialog/DialogForm";
import { FailureNotice, Notice } from "@/components/feedback/Notice";
import { useWorkspace } from "@/workspace";
import { LeaverTriggers } from "./LeaverTriggers";

const OUT_OF_CUSTODY =
  "This account belongs to another workspace too, or owns the server, so only `sayso admin` on the server can do this. You can still remove it from this workspace.";

type Props<Answer> = {
  username: string;
  action: string;
  mutation: UseMutationResult<Answer, Error, void>;
  danger?: boolean;
  /** Whether it acts on the whole account, which an admin may do only if that lies within their workspace. */
  needsCustody?: boolean;
  /** The choice of what becomes of their triggers. */
  handover?: ComponentProps<typeof LeaverTriggers>["handover"];
  outcome?: (answer: Answer) => ReactNode;
  children: string;
};

/** Asks before acting on a member. It cannot be answered until the flows that rely on them are on screen. */
export function MemberQuestion<Answer>({ username, needsCustody, handover, children, ...form }: Props<Answer>) {
  const { data: detail, error } = useMemberDetail(username);
  const isRefused = needsCustody && detail?.manageable === false;
  return (
    <DialogForm {...form} values={undefined} disabled={!detail || isRefused}>
      {isRefused ? (
        <Notice>{OUT_OF_CUSTODY}</Notice>
      ) : (
        <>
          <Prose>{children}</Prose>
          {detail && <NamingFlows username={username} flows={detail.flows} atRisk={form.danger} />}
          {detail && form.danger && (
            <LeaverTriggers username={username} triggers={detail.triggers} handover={handover} />
          )}
        </>
      )}
      <FailureNotice error={error} />
    </DialogForm>
  );
}

function NamingFlows({ username, flows, atRisk }: { username: string; flows: string[]; atRisk?: boolean }) {
  const { paths } = useWorkspace();
  if (flows.length === 0) return null;
  return (
    <Notice tone={atRisk ? "attention" : "neutral"}>
      {flows.length === 1 ? "This flow names" : "These flows name"} {username} as an approver
      {atRisk && ", and may be left with nobody to decide"}:
      {flows.map((flow) => (
        <Anchor key={flow} component={Link} to={paths.flow(flow)} display="block" w="fit-content" inherit>
          {flow}
        </Anchor>
      ))}
    </Notice>
  );
}
