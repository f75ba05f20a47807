import { Anchor, Stack, Text } from "@mantine/core";
import { Link } from "react-router";
import { useExecution } from "@/api/executions";
import { useItems } from "@/api/items";
import type { AttemptId } from "@/api/types";
import { Revealed } from "@/components/content/Revealed";
import { LogTail } from "@/components/log/LogTail";
import { shortNameOf } from "@/lib/items";
import { useWorkspace } from "@/workspace";
import { attemptsOf, failedStep } from "../attempts";

type Props = {
  execution: string;
  /** The steps and items that lead to it, if it is a child of the execution on screen. */
  through?: string[];
};

/** Follows a failure down through child flows and items to the step where it began, and shows how its log ends. */
export function RootCause({ execution: name, through }: Props) {
  const { paths } = useWorkspace();
  const execution = useExecution(name).data;
  if (execution?.status.state !== "Failed") return null;
  const node = failedStep(execution);
  const last = node && attemptsOf(execution, node.id).at(-1);
  if (!node || !last) return null;

  const attempt = { execution: name, step: node.id, n: last.n };
  const trail = [...(through ?? []), node.id];
  if (last.items) return <InFirstFailedItem attempt={attempt} through={trail} />;
  if (node.kind === "flow") return last.name && <RootCause execution={last.name} through={trail} />;
  return (
    <Stack gap={6} miw={0}>
      {through && (
        <Text size="sm" c="dimmed" style={{ overflowWrap: "anywhere" }}>
          It went wrong in{" "}
          <Anchor component={Link} to={paths.step(name, node.id)} inherit fw={500}>
            <Revealed>{trail.join(" / ")}</Revealed>
          </Anchor>
        </Text>
      )}
      {last.started_at && (node.kind === "run" || node.kind === "agent") && <LogTail attempt={attempt} />}
    </Stack>
  );
}

function InFirstFailedItem({ attempt, through }: { attempt: AttemptId; through: string[] }) {
  const { execution, step, n } = attempt;
  const [item] = useItems({ execution, step, attempt: n, state: "Failed", after: 0 }).data?.items ?? [];
  if (item?.run_name) return <LogTail attempt={{ ...attempt, item: item.n }} />;
  return item?.execution && <RootCause execution={item.execution} through={[...through, shortNameOf(item)]} />;
}
