import { Button, Group, Stack, Text } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import type { CaseForm, Rehearsal } from "@/api/rehearsals";
import { ValuesSection } from "@/components/content/Values";
import { download } from "@/components/editor/files";
import { FailureNotice, Notice } from "@/components/feedback/Notice";
import { PanelBody } from "@/components/layout/CanvasLayout";
import { Section } from "@/components/layout/Section";
import { InputField } from "@/components/run/InputField";
import { StateBadge } from "@/components/state/StateBadge";
import { type Case, NO_CASE, shownValue } from "./cases";
import { elapsed, Path } from "./Path";
import classes from "./rehearsal.module.css";

type Props = {
  form: CaseForm;
  /** What a file of its cases is called. */
  fileName: string;
  typed: Case;
  rehearsal: Rehearsal | undefined;
  /** Whether the rehearsal is of the case as it is now. */
  isCurrent: boolean;
  error: Error | null;
  onChange: (typed: Case) => void;
  onSelect: (step: string) => void;
};

export function Overview({ form, fileName, typed, rehearsal, isCurrent, error, onChange, onSelect }: Props) {
  const isUntouched = Object.keys({ ...typed.inputs, ...typed.steps }).length === 0;
  return (
    <>
      <div className={classes.heading}>
        <h2>Rehearsal</h2>
        {rehearsal && <StateBadge state={rehearsal.state} of="Rehearsal" />}
        {rehearsal && rehearsal.seconds > 0 && <small>after {elapsed(rehearsal.seconds)}</small>}
        <Group gap={8} ml="auto">
          <Button variant="default" disabled={isUntouched} onClick={() => onChange(NO_CASE)}>
            Reset
          </Button>
          <Button
            variant="default"
            leftSection={<IconDownload size={14} aria-hidden />}
            disabled={!rehearsal || !isCurrent}
            onClick={() => rehearsal && download(fileName, new Blob([rehearsal.cases_file]))}
          >
            Download case
          </Button>
        </Group>
      </div>
      <PanelBody>
        <Text size="sm" c="dimmed">
          Nothing is run, and the clock is virtual. Choose a step to set how it goes.
        </Text>
        {form.inputs.length > 0 && (
          <Section title="Inputs">
            <Stack gap={10}>
              {form.inputs.map((input) => (
                <InputField
                  key={input.name}
                  input={input}
                  value={shownValue(input, typed.inputs)}
                  onChange={(value) => onChange({ ...typed, inputs: { ...typed.inputs, [input.name]: value } })}
                />
              ))}
            </Stack>
          </Section>
        )}
        <FailureNotice error={error} />
        {rehearsal && <Outcome rehearsal={rehearsal} onSelect={onSelect} />}
      </PanelBody>
    </>
  );
}

function Outcome({ rehearsal, onSelect }: { rehearsal: Rehearsal; onSelect: (step: string) => void }) {
  const { halt, reason, outputs } = rehearsal;
  return (
    <>
      {(halt || reason) && <Notice tone={halt ? "attention" : "danger"}>{halt || reason}</Notice>}
      <Section title="Path">
        <Path rehearsal={rehearsal} onSelect={onSelect} />
      </Section>
      <ValuesSection title="Outputs" values={outputs} />
    </>
  );
}
