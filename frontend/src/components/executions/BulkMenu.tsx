import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { type BulkBody, useProposal, useSteerBulkAction } from "@/api/bulk";
import type { BulkAction } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { DialogForm } from "@/components/dialog/DialogForm";
import { DialogMenu } from "@/components/dialog/DialogMenu";
import { FailureNotice } from "@/components/feedback/Notice";
import { plural } from "@/lib/plural";
import { useWorkspace } from "@/workspace";
import type { Filters } from "./useFilters";

export const BULK_WORDS = {
  retry: {
    verb: "Retry",
    noun: "failed execution",
    about:
      "What failed in each runs again, and what succeeded is kept. If an approved step has already run, its approval is asked again, unless you could give that alone. Child executions are retried with their parents.",
  },
  run_again: {
    verb: "Run again",
    noun: "ended execution",
    about:
      "Each starts anew as yours, with the same inputs and the flow's current version. Child executions run again with their parents.",
  },
  cancel: {
    verb: "Cancel",
    noun: "unfinished execution",
    about: "Their running steps and child flows stop, and their open requests are withdrawn. They cannot be resumed.",
  },
  delete: {
    verb: "Delete",
    noun: "ended execution",
    about: "Their children, logs, files and requests go with them. This cannot be undone.",
  },
  backfill: {
    verb: "Start",
    noun: "past time",
    about: "Each starts as yours, oldest first, with the flow's current version.",
  },
};

/** Acts on all the executions that match the filters, and not only on those in sight. */
export function BulkMenu({ filters: { query, unfinished } }: { filters: Filters }) {
  const { needsEditor, needsAdmin } = useWorkspace();
  const blocked = needsEditor("act on executions") ?? (unfinished ? `Finish the ${unfinished} filter first.` : null);
  const actions = (["retry", "run_again", "cancel", "delete"] as const).map((kind) => ({
    label: BULK_WORDS[kind].verb,
    title: `${BULK_WORDS[kind].verb} all that match?`,
    danger: kind === "delete",
    blocked: kind === "delete" ? needsAdmin("delete executions") : null,
    dialog: <ProposalForm kind={kind} asked={{ kind, filter: query } satisfies BulkBody} />,
  }));
  return <DialogMenu subject="all that match" label="Act on all" actions={actions} blocked={blocked} />;
}

type Props = { kind: BulkAction["kind"]; asked: Parameters<typeof useProposal>[0]; children?: ReactNode };

/** Shows the count, and then starts the action on exactly what was counted. */
export function ProposalForm({ kind, asked, children }: Props) {
  const { verb, noun, about } = BULK_WORDS[kind];
  const { data, error, isLoading } = useProposal(asked);
  const { paths } = useWorkspace();
  const navigate = useNavigate();
  const confirming = useSteerBulkAction("confirm", ({ id }) => void navigate(paths.bulkAction(id)));
  return (
    <DialogForm
      action={data?.total ? `${verb} ${plural(data.total, noun)}` : verb}
      dismissal="Close"
      mutation={confirming}
      values={data?.id ?? 0}
      disabled={!data?.total}
      danger={kind === "delete" || kind === "cancel"}
    >
      {children}
      <b role="status">
        {isLoading && "Counting…"}
        {data &&
          (data.total
            ? `${plural(data.total, noun)} ${data.total === 1 ? "matches" : "match"}.`
            : `No ${noun} matches.`)}
      </b>
      <Prose>{about}</Prose>
      <FailureNotice error={error} />
    </DialogForm>
  );
}
