import { Button, Group, Stack, Text } from "@mantine/core";
import { useMemo, useState } from "react";
import { useVersionSource } from "@/api/definitions";
import type { Definition } from "@/api/types";
import { Loaded } from "@/components/feedback/Loaded";
import { GuardedButton } from "@/components/GuardedButton";
import { TimeAgo } from "@/components/Time";
import { SourceDiff } from "../SourceDiff";
import type { Editing } from "../state/useEditing";
import { ClashChoice } from "./ClashChoice";
import type { Clash, Side } from "./merge";
import { mergeSources } from "./mergeSources";
import classes from "./saving.module.css";

type Props = { editing: Editing; theirs: Definition; onCancel: () => void };

/** What each side did to the version that both began with, and the way to one text that has both. */
export function Conflict(props: Props) {
  const { editing, theirs } = props;
  const base = useVersionSource(editing.collection, theirs.metadata.name, editing.baseVersion);
  return <Loaded query={base}>{(source) => <Merging base={source} {...props} />}</Loaded>;
}

function prospectOf(clashes: number): string {
  return clashes === 0
    ? "The changes are in different places, so merging keeps them all."
    : "Merging keeps the changes of both. Choose what to keep where you changed the same lines.";
}

function Merging({ base, editing, theirs, onCancel }: Props & { base: string }) {
  const merging = useMemo(
    () => mergeSources(base, editing.original, editing.source),
    [base, editing.original, editing.source],
  );
  const [sides, setSides] = useState(new Map<Clash, Side>());
  const clashes = merging?.clashes ?? [];
  const merged = merging?.resolve(sides);

  const prospect = merging ? prospectOf(clashes.length) : "One is YAML and the other TOML, so they cannot be merged.";

  return (
    <Stack gap={14}>
      <Text size="sm" c="dimmed">
        {theirs.saved_by} saved it <TimeAgo at={theirs.saved_at} />, while you were changing version{" "}
        {editing.baseVersion}. {prospect}
      </Text>
      <div className={classes.sides}>
        <SourceDiff label="Their changes" before={base} after={editing.original} maxHeight="36dvh" />
        <SourceDiff label="Your changes" before={base} after={editing.source} maxHeight="36dvh" />
      </div>
      {clashes.map(({ path, clash }) => (
        <ClashChoice
          key={`${path} ${clash.line}`}
          path={path}
          clash={clash}
          side={sides.get(clash)}
          onChoose={(side) => setSides(new Map(sides).set(clash, side))}
        />
      ))}
      <Group gap={8} justify="end" className={classes.buttons}>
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
          blocked={merged === undefined ? (merging ? "Choose what to keep first." : prospect) : null}
          onClick={() => merged !== undefined && editing.rebase(merged)}
        >
          Merge
        </GuardedButton>
      </Group>
    </Stack>
  );
}
