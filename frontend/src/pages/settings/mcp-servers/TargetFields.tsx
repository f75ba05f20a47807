import { Textarea, TextInput } from "@mantine/core";
import type { ChangeEvent } from "react";
import { OneOf } from "@/components/fields/Options";
import { CODE, VERBATIM } from "@/components/fields/verbatim";
import type { TypedTarget } from "./target";

const TRANSPORTS = [
  { value: "http", label: "An address (HTTP)" },
  { value: "stdio", label: "A program (stdio)" },
] as const;

export function TargetFields({ target, onChange }: { target: TypedTarget; onChange: (target: TypedTarget) => void }) {
  const field = (name: "url" | "command" | "image") => ({
    ...VERBATIM,
    value: target[name],
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      onChange({ ...target, [name]: event.currentTarget.value }),
  });
  return (
    <>
      <OneOf
        label="Reached as"
        options={TRANSPORTS}
        value={target.transport}
        onChange={(transport) => onChange({ ...target, transport })}
      />
      {target.transport === "http" ? (
        <TextInput label="URL" type="url" placeholder="https://tracker.example.com/mcp" required {...field("url")} />
      ) : (
        <>
          <Textarea
            label="Command"
            description="The program, then each argument on a line of its own. It runs in a sandbox."
            placeholder={"tracker-mcp\n--read-only"}
            {...CODE}
            autosize
            minRows={2}
            required={!target.image}
            {...field("command")}
          />
          <TextInput label="Container image (optional)" {...field("image")} />
        </>
      )}
    </>
  );
}
