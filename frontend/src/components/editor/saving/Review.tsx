import { Button, FocusTrap, Group, Stack } from "@mantine/core";
import { useNavigate } from "react-router";
import { isBundle, pack, sourceOf, unpack } from "@/api/bundles";
import { ApiError, hasStatus } from "@/api/client";
import { useSaveDefinition } from "@/api/definitions";
import { type Analysis, useWeakenings } from "@/api/editor";
import type { Definition } from "@/api/types";
import { Notice } from "@/components/feedback/Notice";
import { GuardedButton } from "@/components/GuardedButton";
import { Weakenings } from "@/components/guards/Weakenings";
import { firstError } from "@/lib/diagnostics";
import { listOf } from "@/lib/lists";
import { withOnly } from "../bundleFiles";
import { SourceDiff } from "../SourceDiff";
import type { Editing } from "../state/useEditing";
import { Backtest } from "./Backtest";

type Props = { editing: Editing; pathOf: (name: string) => string; onClose: () => void };

export function Review({ editing, pathOf, onClose }: Props) {
  const { collection, saved, source, baseVersion, analysis, newName } = editing;
  const saving = useSaveDefinition(collection);
  const navigate = useNavigate();
  const name = saved?.metadata.name;
  const isChecked = analysis?.source === source && editing.waiting.length === 0;
  const error = isChecked ? firstError(analysis.diagnostics) : undefined;
  const failure = error ?? (saving.error && explain(saving.error, newName));

  const weakenings = useWeakenings(collection, source, newName ? undefined : saved?.version);
  const kept = keptOf(source, analysis);

  async function carryOn(result: Definition, sent: string) {
    // A bundle is saved without its unused files, which would otherwise linger as a draft.
    if (editing.newest().source === sent) editing.write(sourceOf(result));
    editing.noteSaved(result);
    if (result.metadata.name !== name) {
      await navigate(pathOf(result.metadata.name), { replace: !saved });
      editing.forgetDraft();
    }
    onClose();
  }

  async function save() {
    await editing.queue.settled();
    const sent = editing.newest().source;
    // The dialog may be closed before the answer comes, and the draft must still learn of it.
    await saving.mutateAsync({ source: sent, name, baseVersion }).then(
      (result) => carryOn(result, sent),
      () => {},
    );
  }

  return (
    <FocusTrap>
      <Stack gap={12}>
        {saved && newName && (
          <Notice>
            The name has changed, so saving adds <b>{newName}</b> to your {collection}. <b>{name}</b> stays as it is.
          </Notice>
        )}
        {failure && <Notice tone="danger">This cannot be saved yet. {failure}</Notice>}
        <Weakenings query={weakenings} />
        {kept.leftOut.length > 0 && (
          <Notice tone="attention">
            The flow does not use {listOf(kept.leftOut, 5)}. Only files that it uses are saved.
          </Notice>
        )}
        {collection === "flows" && name && !newName && isChecked && !error && <Backtest flow={name} source={source} />}
        <SourceDiff label="Your changes" before={saved ? editing.original : ""} after={kept.source} maxHeight="58dvh" />
        <Group gap={8} justify="end">
          <Button variant="default" onClick={onClose}>
            Keep editing
          </Button>
          <GuardedButton
            data-autofocus
            blocked={error ? "Fix the errors first." : weakenings.isLoading ? "Comparing its approvals…" : null}
            loading={saving.isPending}
            onClick={save}
          >
            Save as version {saved && !newName ? saved.version + 1 : 1}
          </GuardedButton>
        </Group>
      </Stack>
    </FocusTrap>
  );
}

/** What saving keeps: of a bundle, only the files that its flow reaches. */
function keptOf(source: string, analysis: Analysis | undefined): { source: string; leftOut: string[] } {
  if (!isBundle(source) || analysis?.source !== source || !analysis.graph) return { source, leftOut: [] };
  const bundle = unpack(source);
  const reached = new Set(analysis.reached);
  return {
    source: pack(withOnly(bundle, (path) => reached.has(path))),
    leftOut: [...bundle.files.keys()].filter((path) => !reached.has(path)),
  };
}

function explain(error: Error, newName: string | null | undefined): string {
  if (newName && hasStatus(error, 409)) return `The name \`${newName}\` is taken. Choose another.`;
  return (error instanceof ApiError && firstError(error.diagnostics)) || error.message;
}
