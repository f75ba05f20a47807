import { Anchor } from "@mantine/core";
import type { UseMutationResult, UseQueryResult } from "@tanstack/react-query";
import { Link } from "react-router";
import { type Deletable, useDependents } from "@/api/settings";
import type { Dependents } from "@/api/types";
import { Message } from "@/components/content/Message";
import { Prose } from "@/components/content/Prose";
import { DialogForm } from "@/components/dialog/DialogForm";
import { FailureNotice, Notice } from "@/components/feedback/Notice";
import { plural } from "@/lib/plural";
import { useWorkspace } from "@/workspace";
import classes from "./Dependents.module.css";

export type DependentGroup = { title: string; items: { name: string; to: string; about?: string | null | false }[] };

/** What relies on someone or something, as links under headings. Empty groups are left out. */
export function DependentGroups({ groups, atRisk = true }: { groups: DependentGroup[]; atRisk?: boolean }) {
  const filled = groups.filter(({ items }) => items.length > 0);
  if (filled.length === 0) return null;
  return (
    <Notice tone={atRisk ? "attention" : "neutral"}>
      {filled.map(({ title, items }) => (
        <div key={title} className={classes.group}>
          {title}:
          <ul>
            {items.map(({ name, to, about }, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: two tokens can have the same name
              <li key={index}>
                <Anchor component={Link} to={to} inherit>
                  {name}
                </Anchor>
                {about && <Message>{`: ${about}`}</Message>}
              </li>
            ))}
          </ul>
        </div>
      ))}
    </Notice>
  );
}

/** What a change of settings would break. */
export function Breakage({ query: { data, error } }: { query: UseQueryResult<Dependents> }) {
  const { paths } = useWorkspace();
  if (!data) return <FailureNotice error={error} />;
  const { agents, flows, executions } = data;
  if (agents.length + flows.length + executions === 0) return <Notice>No flow or agent will break.</Notice>;
  const groups = [
    { title: "Agents that will break", items: agents.map((name) => ({ name, to: paths.agent(name) })) },
    {
      title: "Flows that will break",
      items: flows.map(({ name, reason }) => ({ name, to: paths.flow(name), about: reason })),
    },
    {
      title: "Under way, and may fail",
      items: executions > 0 ? [{ name: plural(executions, "execution"), to: paths.executions }] : [],
    },
  ];
  return <DependentGroups groups={groups} />;
}

type DeletionProps<Answer> = {
  kind: Deletable;
  name: string;
  mutation: UseMutationResult<Answer, Error, void>;
  children: string;
};

/** Asks before a deletion. It cannot be answered until what would break is on screen. */
export function DeletionForm<Answer>({ kind, name, mutation, children }: DeletionProps<Answer>) {
  const dependents = useDependents(kind, name);
  return (
    <DialogForm action="Delete" mutation={mutation} values={undefined} danger disabled={dependents.isPending}>
      <Prose>{children}</Prose>
      <Breakage query={dependents} />
    </DialogForm>
  );
}
