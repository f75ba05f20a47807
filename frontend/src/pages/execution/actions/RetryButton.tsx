import { Textarea } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { IconRefresh } from "@tabler/icons-react";
import { useRetryStep } from "@/api/executions";
import type { Execution, GraphNode } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { DialogButton } from "@/components/dialog/DialogButton";
import { DialogForm } from "@/components/dialog/DialogForm";
import { stepsBefore } from "@/lib/steps";
import { useWorkspace } from "@/workspace";

/** How feedback reaches the kinds of step that take it. */
const FEEDBACK_GOES: Record<string, string> = {
  run: "The step reads it from $SAYSO_FEEDBACK.",
  agent: "It is added to the agent's prompt.",
  gate: "It goes to the step that the gate restarts.",
};

type Props = { execution: Execution; node: GraphNode };

export function RetryButton({ execution, node, label = "Retry" }: Props & { label?: string }) {
  const releases = Boolean(execution.steps[node.id]?.blocked);
  return (
    <DialogButton
      label={label}
      title={`Retry ${node.id}?`}
      variant="default"
      leftSection={<IconRefresh size={14} aria-hidden />}
      blocked={useWorkspace().needsEditor("retry steps") ?? whyNot(execution, releases)}
    >
      <RetryForm execution={execution} node={node} releases={releases} />
    </DialogButton>
  );
}

function RetryForm({ execution, node, releases }: Props & { releases: boolean }) {
  const [feedback, setFeedback] = useInputState("");
  const retry = useRetryStep(execution.metadata.name, node.id);
  return (
    <DialogForm action="Retry the step" mutation={retry} values={feedback}>
      <Prose>
        {releases
          ? "This grants the step another attempt, and the execution goes on from there."
          : whatRunsAgain(execution, node)}
      </Prose>
      {node.kind in FEEDBACK_GOES && (
        <Textarea
          label="Feedback (optional)"
          description={FEEDBACK_GOES[node.kind]}
          data-autofocus
          autosize
          minRows={2}
          maxRows={8}
          value={feedback}
          onChange={setFeedback}
        />
      )}
    </DialogForm>
  );
}

function whatRunsAgain({ graph, spec }: Execution, node: GraphNode): string {
  const sentences = [
    "What succeeded is kept. This step runs again, and so does every other that failed or was cancelled.",
    node.kind === "approval" && "Its approvers are asked anew.",
    stepsBefore(graph.nodes, node.id).some(({ kind }) => kind === "approval") &&
      "If a step has already run on an approval that you could not give alone, that approval is asked again first.",
    node.max_parallel && "Of its list, only the items that have not succeeded run.",
    graph.nodes.some(({ run_on }) => run_on) && "Handlers start over.",
    `It is still version ${spec.version} that runs. For what has been saved since, use Run again.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

function whyNot({ spec, status }: Execution, releases: boolean): string | null {
  if (spec.parent) return `This is a child execution. Retry the step of ${spec.parent} that started it.`;
  return releases || status.state === "Failed" ? null : "Only the steps of a failed execution can be retried.";
}
