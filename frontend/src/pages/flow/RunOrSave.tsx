import { Button, Group, Stack } from "@mantine/core";
import { useState } from "react";
import { Prose } from "@/components/content/Prose";
import { Dialog } from "@/components/dialog/Dialog";
import { SaveDialog } from "@/components/editor/saving/SaveDialog";
import type { Editing } from "@/components/editor/state/useEditing";
import { RunDialog } from "@/components/run/RunDialog";
import { useUrlState } from "@/lib/useUrlState";

type Props = { editing: Editing; version: number; pathOf: (name: string) => string };

/** The way to the Run form. Only a saved version can run, so with a draft it first asks which is meant. */
export function RunOrSave({ editing, version, pathOf }: Props) {
  const [{ run }, setUrl] = useUrlState<"run">();
  const [reached, setStage] = useState<"ask" | "save" | "form">();
  const first = editing.changed || editing.waiting.length > 0 ? "ask" : "form";
  const stage = run ? (reached ?? first) : undefined;
  if (stage !== reached) setStage(stage);
  const close = () => setUrl({ run: null });

  return (
    <>
      <Dialog title="Run your draft?" opened={stage === "ask"} onClose={close}>
        <Stack>
          <Prose>{`Only a saved version can run, and version ${version} does not have your changes.`}</Prose>
          <Group gap={8} justify="end">
            <Button variant="default" onClick={() => setStage("form")}>
              Run version {version}
            </Button>
            <Button data-autofocus onClick={() => setStage("save")}>
              Save and run
            </Button>
          </Group>
        </Stack>
      </Dialog>
      <SaveDialog
        opened={stage === "save"}
        editing={editing}
        pathOf={(name) => `${pathOf(name)}?run=${name}`}
        onClose={close}
        onSaved={() => setStage("form")}
      />
      <RunDialog waits={stage !== "form"} />
    </>
  );
}
