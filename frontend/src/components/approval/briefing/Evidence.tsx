import { Anchor } from "@mantine/core";
import { lazy, Suspense, useState } from "react";
import { Link } from "react-router";
import type { AttemptId, Briefing, Execution } from "@/api/types";
import { AgentAnswer } from "@/components/content/AgentAnswer";
import { Message } from "@/components/content/Message";
import { Values } from "@/components/content/Values";
import { Section } from "@/components/layout/Section";
import { StateIcon } from "@/components/state/StateIcon";
import { runsOf } from "@/lib/lists";
import { useWorkspace } from "@/workspace";
import classes from "./Evidence.module.css";
import { type Finding, findingsBefore, isBare } from "./findings";

const JsonTree = lazy(async () => ({ default: (await import("@/components/content/JsonTree")).JsonTree }));

type Props = { execution: Execution; step: string; evidence: Briefing["evidence"] };

/** What each step before the approval had found when the request was made. Those with nothing to show share a line. */
export function Evidence({ execution, step, evidence }: Props) {
  const findings = findingsBefore(execution, step, evidence);
  if (findings.length === 0) return null;
  return (
    <Section title="What came before">
      <ol className={classes.trail}>
        {runsOf(findings, (a, b) => isBare(a) && isBare(b)).map((run) => (
          <Findings key={run[0].step} execution={execution.metadata.name} findings={run} />
        ))}
      </ol>
    </Section>
  );
}

function Findings({ execution, findings }: { execution: string; findings: [Finding, ...Finding[]] }) {
  const { paths } = useWorkspace();
  const [{ step, attempt, state, words, hasAnswer, outputs, jsonBytes, request }] = findings;
  return (
    <li>
      <StateIcon state={state} />
      <div className={classes.finding}>
        <p>
          {findings.map((each) => (
            <Link key={each.step} to={paths.step(execution, each.step, each.attempt)}>
              {each.step}
            </Link>
          ))}
          <Message>{words}</Message>
        </p>
        {hasAnswer && attempt && <AgentAnswer attempt={{ execution, step, n: attempt }} />}
        {Object.keys(outputs).length > 0 && <Values values={outputs} />}
        {jsonBytes && attempt && <Json id={{ execution, step, n: attempt }} bytes={jsonBytes} />}
        {request && (
          <Anchor component={Link} to={paths.request(request)} size="sm" mr="auto">
            Read that request, and what it showed
          </Anchor>
        )}
      </div>
    </li>
  );
}

function Json(props: { id: AttemptId; bytes: number }) {
  const [isShown, setShown] = useState(false);
  return (
    <>
      <Anchor component="button" size="sm" mr="auto" aria-expanded={isShown} onClick={() => setShown(!isShown)}>
        {isShown ? "Hide" : "Show"} its JSON
      </Anchor>
      <Suspense>{isShown && <JsonTree {...props} />}</Suspense>
    </>
  );
}
