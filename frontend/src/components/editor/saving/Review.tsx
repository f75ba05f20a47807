import { Button, FocusTrap, Group, Stack } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";
import { isBundle, pack, sourceOf, unpack, withYaml, YAML } from "@/api/bundles";
import { ApiError, hasStatus } from "@/api/client";
import { useSaveDefinition } from "@/api/definitions";
import { type Analysis, useDocuments, useWeakenings } from "@/api/editor";
import type { Definition } from "@/api/types";
import { Notice } from "@/components/feedback/Notice";
import { OneOf } from "@/components/fields/Options";
import { GuardedButton } from "@/components/GuardedButton";
import { Weakenings } from "@/components/guards/Weakenings";
import { firstError } from "@/lib/diagnostics";
import { listOf } from "@/lib/lists";
import { withOnly } from "../bundleFiles";
import { SourceDiff } from "../SourceDiff";
import { RenameEffects } from "../Standing";
import type { Draft } from "../state/drafts";
import type { Editing } from "../state/useEditing";
import { Backtest } from "./Backtest";
import { OtherDocument } from "./OtherDocument";
import classes from "./saving.module.css";

export type ReviewProps = {
  editing: Editing;
  pathOf: (name: string) => string;
  onClose: () => void;
  onSaved?: () => void;
};

export function Review({ editing, pathOf, onClose, onSaved = onClose }: ReviewProps) {
  const { collection, saved, source, analysis, newName, isCutOff } = editing;
  const saving = useSaveDefinition(collection);
  const navigate = useNavigate();
  const name = saved?.metadata.name;
  const [ifRenamed, setIfRenamed] = useState<"rename" | "copy">(saved?.archived_at ? "copy" : "rename");
  const isCopy = Boolean(newName) && ifRenamed === "copy";
  const isChecked = analysis?.source === source && editing.waiting.length === 0;
  const error = isChecked ? firstError(analysis.diagnostics) : undefined;
  const documents = useDocuments(collection, source, isChecked && !error);
  const { own, others = [] } = documents.data ?? {};
  const taken =
    newName && own?.version && !saving.isSuccess ? `The name \`${newName}\` is taken. Choose another.` : undefined;
  const failure = error ?? taken ?? explain(saving.error ?? documents.error);

  const weakenings = useWeakenings(collection, source, isCopy ? undefined : saved?.version, newName ? name : undefined);
  const kept = keptOf(source, analysis);
  const after = own && others.length > 0 ? withYaml(kept.source, own.source) : kept.source;

  function whyBlocked(): string | null {
    if (isCutOff) return "Wait until the server is back.";
    if (error || taken) return taken ?? "Fix the errors first.";
    if (documents.isLoading || (!isChecked && !editing.analysisError)) return "Checking it…";
    return weakenings.isLoading ? "Comparing its approvals…" : null;
  }

  async function carryOn(result: Definition, sent: Draft) {
    // A bundle is saved without its unused files, and a file without its other documents. They would otherwise linger as a draft.
    if (editing.newest().source === sent.source) editing.write(sourceOf(result));
    editing.noteSaved(result, sent);
    if (result.metadata.name !== name) {
      await navigate(pathOf(result.metadata.name), { replace: !saved });
      editing.forgetDraft();
    }
    onSaved();
  }

  async function save() {
    await editing.queue.settled();
    const sent = editing.newest();
    // The dialog may be closed before the answer comes, and the draft must still learn of it.
    await saving.mutateAsync({ ...sent, name, reviewed: others, ifRenamed }).then(
      (result) => carryOn(result, sent),
      (refusal) => (hasStatus(refusal, 409) ? documents.refetch() : undefined),
    );
  }

  return (
    <FocusTrap>
      <Stack gap={12}>
        {saved && newName && !taken && (
          <>
            <OneOf
              label="The name has changed"
              options={[
                { value: "rename", label: `Rename ${name} to ${newName}`, about: "It keeps its history." },
                {
                  value: "copy",
                  label: `Save ${newName} as a copy`,
                  about: `${name} stays as it is, and goes on running.`,
                },
              ]}
              value={ifRenamed}
              onChange={setIfRenamed}
            />
            {!isCopy && <RenameEffects collection={collection} of={saved} />}
          </>
        )}
        {failure && <Notice tone="danger">This cannot be saved yet. {failure}</Notice>}
        <Weakenings query={weakenings} />
        {kept.leftOut.length > 0 && (
          <Notice tone="attention">
            The flow does not use {listOf(kept.leftOut, 5)}. Only files that it uses are saved.
          </Notice>
        )}
        {others.length > 0 && (
          <Notice>
            {`Saved together with it: ${listOf(
              others.map((each) => `the ${each.kind.toLowerCase()} \`${each.name}\``),
              5,
            )}. Each then has its own page.`}
          </Notice>
        )}
        {collection === "flows" && name && !isCopy && isChecked && !error && <Backtest flow={name} source={source} />}
        <SourceDiff
          label="Your changes"
          before={saved ? editing.original : ""}
          after={after}
          maxHeight={others.length > 0 ? "30dvh" : "58dvh"}
        />
        {others.map((each) => (
          <OtherDocument key={`${each.kind} ${each.name}`} document={each} />
        ))}
        <Group gap={8} justify="end" className={classes.buttons}>
          <Button variant="default" onClick={onClose}>
            Keep editing
          </Button>
          <GuardedButton data-autofocus blocked={whyBlocked()} loading={saving.isPending} onClick={save}>
            Save as version {saved && !isCopy ? saved.version + 1 : 1}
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
  const reached = new Set([YAML, ...(analysis.reached ?? [])]);
  return {
    source: pack(withOnly(bundle, (path) => reached.has(path))),
    leftOut: [...bundle.files.keys()].filter((path) => !reached.has(path) && !analysis.agent_files?.includes(path)),
  };
}

function explain(error: Error | null): string | undefined {
  return (error instanceof ApiError && firstError(error.diagnostics)) || error?.message;
}
