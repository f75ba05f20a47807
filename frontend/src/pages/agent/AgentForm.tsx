import { IconAlertTriangle } from "@tabler/icons-react";
import { useLanguage } from "@/api/editor";
import type { Editing } from "@/components/editor/state/useEditing";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { FormContext, formOf } from "@/components/form/context";
import { FormBody } from "@/components/form/FormBody";
import { agentEntries } from "./agentEntries";

const FOLDS = {
  Limits: ["budget", "guardrails"],
  "Where it runs": ["image", "network"],
};

export default function AgentForm({ editing }: { editing: Editing }) {
  const language = useLanguage();
  return (
    <Loaded query={{ data: editing.analysis, error: editing.analysisError, refetch: editing.analyzeAgain }}>
      {(analysis) => {
        if (!analysis.editable) {
          return (
            <EmptyState icon={IconAlertTriangle} tone="attention" title="The text cannot be read">
              Fix it under YAML, or undo the change, and the form comes back.
            </EmptyState>
          );
        }
        const form = formOf({ editing, good: analysis, stale: false });
        return (
          <FormContext value={form}>
            <Loaded query={language}>
              {(known) => <FormBody entries={agentEntries(known, form)} folds={FOLDS} />}
            </Loaded>
          </FormContext>
        );
      }}
    </Loaded>
  );
}
