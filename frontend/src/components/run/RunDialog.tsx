import { Modal } from "@mantine/core";
import { lazy, Suspense } from "react";
import { useFlow } from "@/api/definitions";
import type { Execution } from "@/api/types";
import { Loaded } from "@/components/feedback/Loaded";
import { Loading } from "@/components/feedback/Loading";
import { useUrlState } from "@/lib/useUrlState";

const RunForm = lazy(() => import("./RunForm"));

type Props = { earlier?: Execution["spec"] };

/** The Run form of the flow that `?run=` names. It `waits` while another dialog comes first. */
export function RunDialog({ earlier, waits }: Props & { waits?: boolean }) {
  const [{ run }, setUrl] = useUrlState<"run">();
  const close = () => setUrl({ run: null });
  return (
    <Modal
      opened={Boolean(run) && !waits}
      onClose={close}
      title={`Run ${run}`}
      size={480}
      transitionProps={{ exitDuration: 0 }}
    >
      {run && <CurrentVersion name={run} earlier={earlier} onCancel={close} />}
    </Modal>
  );
}

function CurrentVersion({ name, ...form }: Props & { name: string; onCancel: () => void }) {
  return (
    <Suspense fallback={<Loading />}>
      <Loaded query={useFlow(name)}>{(flow) => <RunForm flow={flow} {...form} />}</Loaded>
    </Suspense>
  );
}
