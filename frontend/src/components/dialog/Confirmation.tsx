import type { UseMutationResult } from "@tanstack/react-query";
import { Prose } from "@/components/content/Prose";
import { DialogForm } from "./DialogForm";

type Props<Answer> = { action: string; mutation: UseMutationResult<Answer, Error, void>; children: string };

/** Asks before something that cannot be undone. Its children say what follows. */
export function Confirmation<Answer>({ children, ...form }: Props<Answer>) {
  return (
    <DialogForm {...form} values={undefined} danger>
      <Prose>{children}</Prose>
    </DialogForm>
  );
}
