import { Button, Text } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { RehearsedStep, StepControl } from "@/api/rehearsals";
import type { GraphNode } from "@/api/types";
import { Details, Legend } from "@/components/approval/consequences/Details";
import { Message } from "@/components/content/Message";
import { Notice } from "@/components/feedback/Notice";
import { PanelBody, StepHeading } from "@/components/layout/CanvasLayout";
import { Section } from "@/components/layout/Section";
import { BoxedList } from "@/components/list/BoxedList";
import { LOOKS } from "@/components/state/looks";
import { StateBadge } from "@/components/state/StateBadge";
import { StateIcon } from "@/components/state/StateIcon";
import type { ScriptedAttempt } from "./cases";
import { elapsed } from "./Path";
import classes from "./rehearsal.module.css";
import { ScriptedAttemptForm } from "./ScriptedAttemptForm";

type Props = {
  node: GraphNode;
  step: RehearsedStep | undefined;
  /** Why there is no rehearsal, if there is none. */
  obstacle: ReactNode;
  control: StepControl | undefined;
  scripted: ScriptedAttempt[];
  onChange: (scripted: ScriptedAttempt[]) => void;
  onClose: () => void;
};

/** How a step is set to go, and what came of that. */
export function StepRehearsal({ node, step, obstacle, control, scripted, onChange, onClose }: Props) {
  return (
    <>
      <StepHeading node={node} badge={step && <StateBadge state={step.state} of="Step" />} onClose={onClose} />
      <PanelBody>
        {control ? (
          <ScriptedAttempts control={control} scripted={scripted} onChange={onChange} />
        ) : (
          <Text size="sm" c="dimmed">
            The engine decides this step by itself.
          </Text>
        )}
        {obstacle}
        {step?.reason && step.reason !== step.attempts.at(-1)?.reason && (
          <Notice tone={LOOKS[step.state].tone}>{step.reason}</Notice>
        )}
        {step && step.attempts.length > 0 && <Attempts attempts={step.attempts} />}
      </PanelBody>
    </>
  );
}

function ScriptedAttempts({
  control,
  scripted,
  onChange,
}: Pick<Props, "scripted" | "onChange"> & { control: StepControl }) {
  const hasNext = scripted.length < (control.most_attempts ?? Number.POSITIVE_INFINITY);
  function titleOf(place: number): string {
    if (scripted.length === 1) return hasNext ? "Every attempt" : "Its only attempt";
    return `Attempt ${place + 1}${hasNext && place === scripted.length - 1 ? " and later" : ""}`;
  }
  return (
    <Section title="How it goes">
      <div className={classes.script}>
        {scripted.map((attempt, place) => (
          <ScriptedAttemptForm
            // biome-ignore lint/suspicious/noArrayIndexKey: a scripted attempt is known only by its place
            key={place}
            title={titleOf(place)}
            control={control}
            attempt={attempt}
            onChange={(changed) => onChange(scripted.with(place, changed))}
            onRemove={scripted.length > 1 ? () => onChange(scripted.toSpliced(place, 1)) : undefined}
          />
        ))}
        {hasNext && (
          <Button
            variant="subtle"
            leftSection={<IconPlus size={14} aria-hidden />}
            onClick={() => onChange([...scripted, { ...scripted.at(-1), result: undefined }])}
          >
            Let the next attempt differ
          </Button>
        )}
      </div>
    </Section>
  );
}

function Attempts({ attempts }: Pick<RehearsedStep, "attempts">) {
  const work = attempts.map(({ details }) => JSON.stringify(details));
  return (
    <Section title="What would happen">
      <BoxedList ordered className={classes.attempts}>
        {attempts.map(({ n, state, reason, began, ended, details }, place) => (
          <li key={n}>
            <header>
              <StateIcon state={state} />
              <strong>Attempt {n}</strong>
              <span>
                <Message>{reason}</Message>
              </span>
              <small>
                at {elapsed(began)}
                {ended !== null && ended > began && `, for ${elapsed(ended - began)}`}
              </small>
            </header>
            {details.length > 0 && work[place] !== work[place - 1] && <Details details={details} />}
          </li>
        ))}
      </BoxedList>
      <Legend pieces={attempts.flatMap(({ details }) => details.flatMap(({ words }) => words.flat()))} />
    </Section>
  );
}
