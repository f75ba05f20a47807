import { Button, Group, Text } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { useRef } from "react";
import { useAnalysis } from "@/api/definitions";
import { GuardedButton } from "@/components/GuardedButton";
import { TimeAgo } from "@/components/Time";
import { CodeEditor, type EditorHandle } from "./CodeEditor";
import classes from "./editor.module.css";
import { Problems } from "./Problems";
import { SaveNotices } from "./SaveNotices";
import { type Subject, useEditing } from "./useEditing";
import { Verdict } from "./Verdict";

/** The YAML of a flow or an agent: checked as it is typed, and saved as a new version. */
export default function SourceEditor(subject: Subject) {
  const { collection, saved } = subject;
  const editor = useRef<EditorHandle>(null);
  const editing = useEditing(subject);
  const { source, changed, readOnlyReason, saving } = editing;
  const { data: analysis, error: analysisError } = useAnalysis(collection, source);

  const newName =
    analysis?.name && analysis.name !== saved?.metadata.name && (changed || !saved) ? analysis.name : null;
  const blocked = readOnlyReason ?? (saved && !changed ? "Nothing has changed." : null);
  useHotkeys([["mod+S", () => !blocked && !saving.isPending && editing.save()]], [], true);

  return (
    <>
      <SaveNotices subject={subject} editing={editing} newName={newName} />
      <CodeEditor
        ref={editor}
        label="YAML source"
        source={source}
        onChange={readOnlyReason ? undefined : editing.edit}
        problems={analysis}
      />
      <Problems
        diagnostics={analysis?.diagnostics ?? []}
        current={analysis?.analyzed === source}
        onReveal={(problem) => editor.current?.reveal(problem)}
        onFix={readOnlyReason ? undefined : (fix) => editor.current?.applyFix(fix)}
      />
      <footer className={classes.footer}>
        <Verdict diagnostics={analysis?.diagnostics} error={analysisError} />
        <Group gap={8} ml="auto">
          <Text size="xs" c="dimmed" mr={4}>
            {changed && "Draft kept in this browser"}
            {!changed && saved && (
              <>
                Version {saved.version} saved by {saved.saved_by} <TimeAgo at={saved.saved_at} />
              </>
            )}
          </Text>
          {changed && (
            <Button variant="default" onClick={editing.discard}>
              Discard
            </Button>
          )}
          <GuardedButton blocked={blocked} loading={saving.isPending} onClick={() => editing.save()}>
            Save
          </GuardedButton>
        </Group>
      </footer>
    </>
  );
}
