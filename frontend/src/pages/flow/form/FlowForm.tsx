import type { Language } from "@/api/editor";
import { documentEntries } from "@/components/form/entries";
import { FormBody } from "@/components/form/FormBody";
import { PanelHeader, PanelTitle } from "@/components/layout/CanvasLayout";
import { plural } from "@/lib/plural";
import type { FlowEditing } from "../useFlowEditing";

const FOLDS = {
  "How it starts": ["unique_key", "concurrency", "guarded_by_caller"],
  "Limits and failure": ["timeout_seconds", "on_failure", "budget"],
  "Files and labels": ["files", "drive", "labels"],
};

export function FlowForm({ flow, language }: { flow: FlowEditing; language: Language }) {
  const { length } = flow.nodes;
  return (
    <>
      <PanelHeader>
        <PanelTitle note={length === 0 ? "No steps yet" : `${plural(length, "step")}. Choose one to see its fields.`}>
          Flow settings
        </PanelTitle>
      </PanelHeader>
      <FormBody
        entries={documentEntries(language, "Flow")}
        folds={FOLDS}
        // The canvas asks for a first step more kindly than an error would.
        shownElsewhere={length === 0 ? [["spec", "steps"]] : []}
      />
    </>
  );
}
