import { TextInput, type TextInputProps } from "@mantine/core";
import { type KeyboardEvent, type Ref, useState } from "react";
import type { Shape } from "@/api/editor";
import { Message } from "@/components/content/Message";
import { useForm } from "../context";

type Props = Omit<TextInputProps, "value"> & {
  ref?: Ref<HTMLInputElement>;
  shape: Shape | undefined;
  value: string;
  taken: string[];
  onCommit: (name: string) => Promise<unknown>;
};

/** A name that other things go by. Half of one could be another's, so it changes only on Enter or on leaving. */
export function NameInput({ shape, value, taken, onCommit, ...props }: Props) {
  const [typed, setTyped] = useState<string>();
  const pending = typed !== undefined && typed !== value;
  const [sent, setSent] = useState<string>();
  const fault = pending ? faultOf(typed, shape, taken) : undefined;

  async function commit() {
    if (!pending) return setTyped(undefined);
    if (fault || typed === sent) return;
    setSent(typed);
    await onCommit(typed);
    setSent(undefined);
    setTyped((newest) => (newest === typed ? undefined : newest));
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter") void commit();
    if (event.key !== "Escape" || !pending) return;
    event.preventDefault();
    setTyped(undefined);
  }

  return (
    <TextInput
      {...props}
      value={typed ?? value}
      error={fault && <Message>{fault}</Message>}
      readOnly={useForm().readOnly}
      autoComplete="off"
      spellCheck={false}
      data-own-undo={pending || undefined}
      onChange={(event) => setTyped(event.currentTarget.value)}
      onBlur={commit}
      onKeyDown={onKeyDown}
    />
  );
}

function faultOf(name: string, shape: Shape | undefined, taken: string[]): string | undefined {
  if (taken.includes(name)) return `\`${name}\` is taken.`;
  if (shape?.type === "name" && !new RegExp(shape.pattern).test(name)) return shape.rule;
  return name === "" ? "Give it a name." : undefined;
}
