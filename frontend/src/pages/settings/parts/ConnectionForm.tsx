import { DialogForm, type DialogFormProps } from "@/components/dialog/DialogForm";
import { Notice } from "@/components/feedback/Notice";
import { useIsTaken } from "./useIsTaken";

type Props<Answer, Values> = Pick<DialogFormProps<Answer, Values>, "mutation" | "values" | "children"> & {
  noun: string;
  taken: string[] | undefined;
};

/** Saves a provider, an MCP server or a channel by its name, and says so first if that would replace another. */
export function ConnectionForm<Answer, Values extends { name: string }>(props: Props<Answer, Values>) {
  const { noun, taken, children, ...form } = props;
  const isTaken = useIsTaken(form.values.name, taken);
  return (
    <DialogForm action={isTaken ? "Replace" : "Save"} {...form}>
      {children}
      {isTaken && (
        <Notice tone="attention">
          There is already a {noun} named {form.values.name}. This one will replace it.
        </Notice>
      )}
    </DialogForm>
  );
}
