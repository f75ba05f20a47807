import { Modal } from "@mantine/core";
import { useFlow } from "@/api/definitions";
import { Loaded } from "@/components/feedback/Loaded";
import { useUrlState } from "@/lib/useUrlState";
import { RunForm } from "./RunForm";

type Props = { earlierInputs?: Record<string, string> };

/** The Run form of the flow that `?run=` names. */
export function RunDialog({ earlierInputs }: Props) {
  const [{ run }, setUrl] = useUrlState<"run">();
  const close = () => setUrl({ run: null });
  return (
    <Modal opened={Boolean(run)} onClose={close} title={`Run ${run}`} size={480} transitionProps={{ exitDuration: 0 }}>
      {run && <CurrentVersion name={run} earlierInputs={earlierInputs} onCancel={close} />}
    </Modal>
  );
}

function CurrentVersion({ name, ...form }: Props & { name: string; onCancel: () => void }) {
  return <Loaded query={useFlow(name)}>{(flow) => <RunForm flow={flow} {...form} />}</Loaded>;
}
