import { Button, Group, Stack, Text } from "@mantine/core";
import { useMemo, useState } from "react";
import { useVersionSource } from "@/api/definitions";
import type { Definition } from "@/api/types";
import { TextDiff } from "@/components/diff/TextDiff";
import { Loaded } from "@/components/feedback/Loaded";
import { GuardedButton } from "@/components/GuardedButton";
import { TimeAgo } from "@/components/Time";
import type { Editing } from "../state/useEditing";
import { ClashChoice } from "./ClashChoice";
import { type Clash, merge, resolve, type Side } from "./merge";
import classes from "./saving.module.css";

type Props = { editing: Editing; theirs: Definition; onCancel: () => void };

/** What each side did to the version that both began with, and the way to one text that has both. */
export function Conflict(props: Props) {
  const { editing, theirs } = props;
  const base = useVersionSource(editing.collection, theirs.metadata.name, editing.baseVersion);
  return <Loaded query={base}>{(source) => <Merging base={source} {...props} />}</Loaded>;
}

function Merging({ base, editing, theirs, onCancel }: Props & { base: string }) {
  const parts = useMemo(() => merge(base, theirs.source, editing.source), [base, theirs.source, editing.source]);
  const [sides, setSides] = useState(new Map<Clash, Side>());
  const clashes = parts.filter((part) => typeof part !== "string");
  const merged = resolve(parts, sides);

  return (
    <Stack gap={14}>
      <Text size="sm" c="dimmed">
        {theirs.saved_by} saved it <TimeAgo at={theirs.saved_at} />, while you were changing version{" "}
        {editing.baseVersion}.{" "}
        {clashes.length === 0
          ? "The changes are in different places, so merging keeps them all."
          : "Merging keeps the changes of both. Choose what to keep where you changed the same lines."}
      </Text>
      <div className={classes.sides}>
        <TextDiff label="Their changes" before={base} after={theirs.source} maxHeight="36dvh" />
        <TextDiff label="Your changes" before={base} after={editing.source} maxHeight="36dvh" />
      </div>
      {clashes.map((clash) => (
        <ClashChoice
          key={clash.line}
          clash={clash}
          side={sides.get(clash)}
          onChoose={(side) => setSides(new Map(sides).set(clash, side))}
        />
      ))}
      <Group gap={8} justify="end">
        <Text size="xs" c="dimmed" mr="auto">
          You review the result before it is saved. Version {theirs.version} stays on record.
        </Text>
        <Button variant="default" onClick={onCancel}>
          Keep editing
        </Button>
        <Button variant="default" onClick={() => editing.rebase(editing.source)}>
          Use only mine
        </Button>
        <GuardedButton
          blocked={merged === undefined ? "Choose what to keep first." : null}
          onClick={() => merged !== undefined && editing.rebase(merged)}
        >
          Merge
        </GuardedButton>
      </Group>
    </Stack>
  );
}
