import { Button, Group, Modal, Stack, Switch, Text } from "@mantine/core";
import { IconShieldOff, IconUnlink } from "@tabler/icons-react";
import { useState } from "react";
import { Message } from "@/components/content/Message";
import { Notice } from "@/components/feedback/Notice";
import type { RemovalQuestion } from "../useRemoval";

/** Says what a removal will break and which approvals it takes away, before it is made. */
export function RemovalDialog({ question }: { question: RemovalQuestion | undefined }) {
  return (
    <Modal
      opened={question !== undefined}
      onClose={() => question?.answer(null)}
      title={question?.title}
      size={520}
      transitionProps={{ exitDuration: 0 }}
    >
      {question && <Consequences question={question} />}
    </Modal>
  );
}

function Consequences({ question }: { question: RemovalQuestion }) {
  const { with_reconnecting, without_reconnecting, verb, answer } = question;
  const [reconnect, setReconnect] = useState(with_reconnecting !== null);
  const { breaks, lost_approvals } = (reconnect && with_reconnecting) || without_reconnecting;
  const risky = lost_approvals.length > 0;

  return (
    <Stack gap={12}>
      {with_reconnecting && (
        <Switch
          label="Connect the steps after it to the steps before it"
          checked={reconnect}
          onChange={(event) => setReconnect(event.currentTarget.checked)}
        />
      )}
      {lost_approvals.map(({ message }) => (
        <Notice key={message} tone="danger" icon={IconShieldOff}>
          {message}
        </Notice>
      ))}
      {breaks.length > 0 && (
        <Notice tone="attention" icon={IconUnlink}>
          {breaks.map(({ message }) => (
            <div key={message}>
              <Message>{message}</Message>
            </div>
          ))}
        </Notice>
      )}
      {!risky && breaks.length === 0 && (
        <Text size="sm" c="dimmed">
          Nothing breaks, and no step loses an approval.
        </Text>
      )}
      <Group gap={8} justify="end" mt={4}>
        <Button variant="default" data-autofocus={risky || undefined} onClick={() => answer(null)}>
          Cancel
        </Button>
        <Button color="red.9" data-autofocus={!risky || undefined} onClick={() => answer({ reconnect })}>
          {verb}
        </Button>
      </Group>
    </Stack>
  );
}
