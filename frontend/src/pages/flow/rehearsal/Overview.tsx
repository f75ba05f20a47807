import { Group, Stack, Text } from "@mantine/core";
import { IconFileDownload, IconRestore } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { CaseForm, Rehearsal } from "@/api/rehearsals";
import { ValuesSection } from "@/components/content/Values";
import { download } from "@/components/editor/files";
import { IconButton } from "@/components/editor/IconButton";
import { Notice } from "@/components/feedback/Notice";
import { PanelBody, PanelHeader, PanelTitle } from "@/components/layout/CanvasLayout";
import { Section } from "@/components/layout/Section";
import { InputField } from "@/components/run/InputField";
import { StateBadge } from "@/components/state/StateBadge";
import { type Case, NO_CASE, shownValue } from "./cases";
import { elapsed, Path } from "./Path";

const GIVEN = [
  { part: "inputs", title: "Inputs" },
  { part: "vars", title: "Variables" },
] as const;

type Props = {
  form: CaseForm;
  /** What a file of its cases is called. */
  fileName: string;
  typed: Case;
  rehearsal: Rehearsal | undefined;
  /** Whether the rehearsal is of the case as it is now. */
  isCurrent: boolean;
  /** Why there is no rehearsal, if there is none. */
  obstacle: ReactNode;
  onChange: (typed: Case) => void;
  onSelect: (step: string) => void;
};

export function Overview({ form, fileName, typed, rehearsal, isCurrent, obstacle, onChange, onSelect }: Props) {
  const isUntouched = Object.keys({ ...typed.inputs, ...typed.vars, ...typed.steps }).length === 0;
  return (
    <>
      <PanelHeader>
        <PanelTitle
          note={rehearsal?.seconds ? `${elapsed(rehearsal.seconds)} on a virtual clock` : "On a virtual clock"}
        >
          Rehearsal
        </PanelTitle>
        {rehearsal && <StateBadge state={rehearsal.state} of="Rehearsal" />}
        <Group gap={2}>
          <IconButton
            icon={IconRestore}
            label="Reset"
            blocked={isUntouched ? "Nothing is set yet." : null}
            onClick={() => onChange(NO_CASE)}
          />
          <IconButton
            icon={IconFileDownload}
            label="Download case"
            blocked={rehearsal && isCurrent ? null : "It is not rehearsed yet."}
            onClick={() => rehearsal && download(fileName, new Blob([rehearsal.cases_file]))}
          />
        </Group>
      </PanelHeader>
      <PanelBody>
        <Text size="sm" c="dimmed">
          Nothing is run. Choose a step to set how it goes.
        </Text>
        {GIVEN.filter(({ part }) => form[part].length > 0).map(({ part, title }) => (
          <Section key={part} title={title}>
            <Stack gap={10}>
              {form[part].map((input) => (
                <InputField
                  key={input.name}
                  input={input}
                  value={shownValue(input, typed[part])}
                  onChange={(value) => onChange({ ...typed, [part]: { ...typed[part], [input.name]: value } })}
                />
              ))}
            </Stack>
          </Section>
        ))}
        {obstacle}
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
