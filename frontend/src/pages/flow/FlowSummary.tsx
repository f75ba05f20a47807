import { Group, Stack, Text } from "@mantine/core";
import type { Flow, Input } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { Labels, Tag } from "@/components/content/Tag";
import { PanelBody } from "@/components/layout/CanvasLayout";
import { Fact, Facts } from "@/components/layout/Facts";
import { Section } from "@/components/layout/Section";
import { TimeAgo } from "@/components/Time";
import { descriptionOf } from "@/lib/spec";

export function FlowSummary({ flow }: { flow: Flow }) {
  const { labels } = flow.metadata;
  return (
    <PanelBody>
      <Prose>{descriptionOf(flow.spec)}</Prose>
      <Facts>
        <Fact label="Steps">{flow.graph.nodes.length}</Fact>
        <Fact label="Version">{flow.version}</Fact>
        <Fact label="Saved by">{flow.saved_by}</Fact>
        <Fact label="Saved">
          <TimeAgo at={flow.saved_at} />
        </Fact>
      </Facts>
      {Object.keys(labels).length > 0 && (
        <Section title="Labels">
          <Group gap={6}>
            <Labels labels={labels} />
          </Group>
        </Section>
      )}
      {flow.inputs.length > 0 && (
        <Section title="Inputs">
          <Stack gap={12}>
            {flow.inputs.map((input) => (
              <InputSummary key={input.name} input={input} />
            ))}
          </Stack>
        </Section>
      )}
    </PanelBody>
  );
}

function InputSummary({ input }: { input: Input }) {
  return (
    <div>
      <Group gap={6}>
        <Text size="sm" fw={550} mr={2}>
          {input.name}
        </Text>
        {input.required && <Tag>required</Tag>}
        {input.default && <Tag>{`default: ${input.default}`}</Tag>}
        {input.choices.length > 0 && <Tag>{input.choices.join(" | ")}</Tag>}
      </Group>
      <Prose>{input.description}</Prose>
    </div>
  );
}
