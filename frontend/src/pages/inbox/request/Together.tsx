import { ActionIcon, Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { IconArrowLeft, IconCheck, IconX } from "@tabler/icons-react";
import { type MouseEvent, type ReactNode, Suspense, useEffect, useState } from "react";
import { Link } from "react-router";
import { useBriefing, useDecideTogether, useSeveralApprovals } from "@/api/approvals";
import { useExecution } from "@/api/executions";
import type { Approval } from "@/api/types";
import form from "@/components/approval/approval.module.css";
import { useDraft, useDraftKey, writeDraft } from "@/components/editor/state/drafts";
import { Loaded } from "@/components/feedback/Loaded";
import { Loading } from "@/components/feedback/Loading";
import { FailureNotice, Notice } from "@/components/feedback/Notice";
import { GuardedButton } from "@/components/GuardedButton";
import { ScrollPane } from "@/components/layout/ScrollPane";
import { requestState } from "@/components/state/looks";
import { StateBadge } from "@/components/state/StateBadge";
import { plural } from "@/lib/plural";
import { canBeSelected } from "../RequestList";
import { WhatIsAsked } from "./Request";
import classes from "./Request.module.css";

/** Several requests, each shown whole, above one pair of buttons. */
export default function Together({ names, backTo }: { names: string[]; backTo: string }) {
  const queries = useSeveralApprovals(names);
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const [briefed, setBriefed] = useState<string[]>([]);
  const draftKey = useDraftKey("answers")("together");
  const comment = useDraft<{ comment: string }>(draftKey)?.comment ?? "";
  const decide = useDecideTogether();

  const open = queries.flatMap(({ data }) => (data && canBeSelected(data) ? [data] : []));
  const shown = open.filter(({ name }) => !leftOut.includes(name));
  const isLoading = queries.some(({ isPending }) => isPending) || shown.some(({ name }) => !briefed.includes(name));
  const results = decide.data?.items ?? [];
  const refused = results.filter(({ refusal }) => refusal).length;

  const buttonFor = (decision: "approve" | "deny") => ({
    size: "sm",
    variant: decision === "approve" ? "filled" : "default",
    blocked: shown.length === 0 ? "All of them are left out." : isLoading ? "Not all of them have loaded yet." : null,
    loading: decide.isPending && decide.variables.decision === decision,
    // The second half of a double click decides nothing.
    onClick: ({ detail }: MouseEvent) =>
      detail > 1 ||
      decide.isPending ||
      decide.mutate({ decision, comment, shown }, { onSuccess: () => writeDraft(draftKey, null) }),
  });

  return (
    <article className={classes.request} aria-label="Requests to decide together">
      <header>
        <ActionIcon component={Link} to={backTo} aria-label="Back to the inbox">
          <IconArrowLeft size={18} />
        </ActionIcon>
        <Text fw={600}>Decide {plural(names.length, "request")} together</Text>
      </header>
      <ScrollPane>
        <div className={`${classes.column} ${classes.particulars}`}>
          {queries.map((query, place) => (
            <Loaded key={names[place]} query={query}>
              {(approval) => (
                <Card
                  approval={approval}
                  refusal={results.find(({ name }) => name === approval.name)?.refusal}
                  onBriefed={() => setBriefed((all) => (all.includes(approval.name) ? all : [...all, approval.name]))}
                >
                  <label>
                    <input
                      type="checkbox"
                      aria-label={`Include ${approval.name}`}
                      disabled={!canBeSelected(approval)}
                      checked={shown.includes(approval)}
                      onChange={({ currentTarget: { checked } }) =>
                        setLeftOut(
                          checked ? leftOut.filter((each) => each !== approval.name) : [...leftOut, approval.name],
                        )
                      }
                    />
                    {place + 1} of {names.length}
                  </label>
                </Card>
              )}
            </Loaded>
          ))}
        </div>
      </ScrollPane>
      <footer>
        <Stack gap={10} className={`${classes.column} ${form.form}`}>
          <FailureNotice error={decide.error} />
          {decide.isSuccess && (
            <Notice tone={refused ? "attention" : "success"}>
              {`You ${decide.variables.decision === "approve" ? "approved" : "denied"} ${plural(results.length - refused, "request")}.`}
              {refused > 0 && ` ${refused} could not be decided, and each says why.`}
            </Notice>
          )}
          {open.length === 0 && !isLoading ? (
            <Button component={Link} to={backTo} size="sm" variant="default" ml="auto">
              Back to the inbox
            </Button>
          ) : (
            <div className={form.answer}>
              <Textarea
                aria-label="Comment"
                placeholder="A comment for each (optional)"
                autosize
                maxRows={6}
                value={comment}
                onChange={({ currentTarget: { value } }) => writeDraft(draftKey, value ? { comment: value } : null)}
              />
              <div className={form.buttons}>
                <GuardedButton {...buttonFor("approve")} leftSection={<IconCheck size={16} aria-hidden />}>
                  Approve {shown.length}
                </GuardedButton>
                <GuardedButton {...buttonFor("deny")} leftSection={<IconX size={16} aria-hidden />}>
                  Deny {shown.length}
                </GuardedButton>
              </div>
            </div>
          )}
        </Stack>
      </footer>
    </article>
  );
}

type CardProps = { approval: Approval; refusal?: string | null; onBriefed: () => void; children: ReactNode };

function Card({ approval, refusal, onBriefed, children }: CardProps) {
  const isBriefed = [useBriefing(approval), useExecution(approval.execution)].every(({ data }) => data);
  const isWhole = isBriefed || Boolean(approval.details);
  useEffect(() => {
    if (isWhole) onBriefed();
  }, [isWhole, onBriefed]);

  const isOpen = approval.state === "Pending";
  const hindrance =
    isOpen && !canBeSelected(approval) && (approval.cannot_decide_reason ?? "Decide this one by itself.");
  return (
    <section className={classes.card} aria-label={approval.name}>
      <Group justify="space-between">
        {children}
        <StateBadge state={requestState(approval.state)} of="Request" />
      </Group>
      {refusal ? <Notice tone="danger">{refusal}</Notice> : hindrance && <Notice>{hindrance}</Notice>}
      <Suspense fallback={<Loading />}>
        <WhatIsAsked approval={approval} />
      </Suspense>
    </section>
  );
}
