import { Button, Group, Stack } from "@mantine/core";
import type { UseMutationResult } from "@tanstack/react-query";
import type { ReactNode, SyntheticEvent } from "react";
import { FailureNotice } from "@/components/feedback/Notice";
import { useCloseDialog } from "./Dialog";
import classes from "./DialogForm.module.css";

export type DialogFormProps<Answer, Values> = {
  /** The words on the button. */
  action: string;
  /** The label of the button that closes the dialog, where "Cancel" would mislead. */
  dismissal?: string;
  mutation: UseMutationResult<Answer, Error, Values>;
  values: NoInfer<Values>;
  danger?: boolean;
  disabled?: boolean;
  /** What replaces the form once it has worked. Without this, the dialog closes. */
  outcome?: (answer: Answer) => ReactNode;
  children: ReactNode;
};

/** A dialog's fields or question, with the buttons that send it. */
export function DialogForm<Answer, Values>(props: DialogFormProps<Answer, Values>) {
  const { action, dismissal = "Cancel", mutation, values, danger, disabled, outcome, children } = props;
  const close = useCloseDialog();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    mutation.mutate(values, { onSuccess: outcome ? undefined : close });
  }

  if (outcome && mutation.isSuccess) {
    return (
      <Stack>
        {outcome(mutation.data)}
        <Button variant="default" ml="auto" onClick={close}>
          Done
        </Button>
      </Stack>
    );
  }

  return (
    <form onSubmit={submit}>
      <Stack>{children}</Stack>
      <div className={classes.footer}>
        <FailureNotice error={mutation.error} />
        <Group gap={8} justify="end">
          {/* The first `data-autofocus` wins: a field if there is one, and else the harmless button. */}
          <Button variant="default" data-autofocus onClick={close}>
            {dismissal}
          </Button>
          <Button type="submit" color={danger ? "red.9" : undefined} disabled={disabled} loading={mutation.isPending}>
            {action}
          </Button>
        </Group>
      </div>
    </form>
  );
}
