import { Anchor, Button, FocusTrap, Group, Modal, Stack, Text } from "@mantine/core";
import { type SubmitEvent, useState } from "react";
import { Link, useNavigate } from "react-router";
import { useIsUploading } from "@/api/artifacts";
import { useFlow } from "@/api/definitions";
import { useStartExecution } from "@/api/executions";
import type { Execution, Flow } from "@/api/types";
import { Message } from "@/components/content/Message";
import { Prose } from "@/components/content/Prose";
import { Loaded } from "@/components/feedback/Loaded";
import { FailureNotice, Notice } from "@/components/feedback/Notice";
import { GuardedButton } from "@/components/GuardedButton";
import { descriptionOf } from "@/lib/spec";
import { useWorkspace } from "@/workspace";
import { AssetField } from "./AssetField";
import { InputField } from "./InputField";
import { useRunValues, WORKTREE } from "./useRunValues";

type Props = { earlier?: Execution["spec"]; onClose: () => void };

export default function RunForm({ name, ...form }: Props & { name: string }) {
  return (
    <Modal opened onClose={form.onClose} title={`Run ${name}`} size={480}>
      <Loaded query={useFlow(name)}>{(flow) => <Form flow={flow} {...form} />}</Loaded>
    </Modal>
  );
}

function Form({ flow, earlier, onClose }: Props & { flow: Flow }) {
  const { paths, needsEditor } = useWorkspace();
  const navigate = useNavigate();
  const start = useStartExecution();
  const form = useRunValues(flow, earlier);
  const uploading = useIsUploading();
  const [tried, setTried] = useState(false);
  const missing = flow.assets.filter((asset) => form.assetFor(asset) === "");
  const unsettled = flow.inputs.find(form.isUnsettled);
  const blocked =
    needsEditor("run flows") ??
    (flow.spec.guarded_by_caller ? "It runs only as a child. Run a flow that calls it." : null) ??
    (unsettled && `Choose a value for ${unsettled.name}.`) ??
    (uploading ? "Wait for the upload to finish." : null);
  const changes = form.changes();
  const takesNothing = flow.inputs.length + flow.assets.length === 0;

  function submit(event: SubmitEvent) {
    event.preventDefault();
    setTried(true);
    if (blocked || missing.length > 0) return;
    start.mutate(form.asStart(), {
      onSuccess: ({ metadata, already_started }) => already_started || navigate(paths.execution(metadata.name)),
    });
  }

  return (
    <FocusTrap>
      <form onSubmit={submit}>
        <Stack>
          <Prose>{descriptionOf(flow.spec)}</Prose>
          {changes.length > 0 && (
            <Notice tone="attention">
              <b>The inputs have changed since version {earlier?.version}.</b>
              {changes.map((change) => (
                <div key={change}>
                  <Message>{change}</Message>
                </div>
              ))}
            </Notice>
          )}
          {flow.inputs.map((input) => (
            <InputField
              key={input.name}
              input={input}
              value={form.textFor(input)}
              unsettled={form.isUnsettled(input)}
              onChange={(value) => form.set(input.name, value)}
            />
          ))}
          {(flow.takes_worktree ? [...flow.assets, WORKTREE] : flow.assets).map((asset) => (
            <AssetField
              key={asset.key}
              asset={asset}
              required={asset !== WORKTREE}
              missed={tried && missing.includes(asset)}
              value={form.assetFor(asset)}
              onChange={(value) => form.set(asset.key, value)}
            />
          ))}
          <FailureNotice error={start.error} />
          {start.data?.already_started && (
            <Notice tone="attention">
              Nothing was started. The flow has one execution for each key, and this key has{" "}
              <Anchor component={Link} to={paths.execution(start.data.metadata.name)} inherit>
                {start.data.metadata.name}
              </Anchor>
              .
            </Notice>
          )}
          <Group gap={8} mt={4}>
            <Text size="xs" c="dimmed" flex={1}>
              Version {flow.version}
              {earlier && earlier.version !== flow.version && ` (this execution ran ${earlier.version})`}
              {takesNothing && " takes no inputs."}
            </Text>
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <GuardedButton
              type="submit"
              blocked={blocked}
              loading={start.isPending}
              data-autofocus={takesNothing || undefined}
            >
              Start
            </GuardedButton>
          </Group>
        </Stack>
      </form>
    </FocusTrap>
  );
}
