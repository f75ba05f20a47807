import { Fragment } from "react";
import type { Briefing } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { Notice } from "@/components/feedback/Notice";
import { Section } from "@/components/layout/Section";
import classes from "./consequences.module.css";
import { Legend } from "./Details";
import { outline } from "./outline";
import { PlannedStep } from "./PlannedStep";

type Props = { briefing: Briefing; blocked: boolean };

/** What an open request holds back, filled in as far as it is known. */
export function Consequences({ briefing: { consequences, has_more_consequences }, blocked }: Props) {
  return (
    <Section title={`What runs if you ${blocked ? "retry" : "approve"}`}>
      {consequences.length === 0 && <Prose>Nothing: no step comes after this one.</Prose>}
      {outline(consequences).map((entry, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a flow that is called twice has the same steps twice
        <Fragment key={index}>
          {entry.entersCaller && (
            <p className={classes.caller}>
              Then, in the calling flow <strong>{entry.step.flow}</strong>
            </p>
          )}
          <PlannedStep {...entry} />
        </Fragment>
      ))}
      {has_more_consequences && <Notice tone="attention">More steps follow than can be shown here.</Notice>}
      <Legend pieces={consequences.flatMap(({ details }) => details.flatMap(({ words }) => words.flat()))} />
    </Section>
  );
}
