import { Button, Group, TextInput } from "@mantine/core";
import { IconCheck, IconCopy } from "@tabler/icons-react";
import { useRef, useState } from "react";
import { copyText } from "./copying";
import { CODE } from "./verbatim";

function copyFrom(field: HTMLInputElement): Promise<boolean> {
  field.select();
  return copyText(field.value);
}

/** A value to copy. The field takes the focus unless it is `quiet`, which suits a page with other content. */
export function CopyField({ label, value, quiet }: { label: string; value: string; quiet?: boolean }) {
  const field = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState<boolean>();
  const Icon = copied ? IconCheck : IconCopy;
  return (
    <Group gap={8} align="start" wrap="nowrap">
      <TextInput
        ref={field}
        flex={1}
        {...CODE}
        aria-label={label}
        readOnly
        value={value}
        error={copied === false && "The browser refused. The text is selected, so copy it yourself."}
        onFocus={(event) => event.currentTarget.select()}
      />
      <Button
        size="sm"
        variant={quiet ? "default" : undefined}
        autoFocus={!quiet}
        aria-live="polite"
        leftSection={<Icon size={15} aria-hidden />}
        onClick={async () => field.current && setCopied(await copyFrom(field.current))}
      >
        {copied ? "Copied" : "Copy"}
      </Button>
    </Group>
  );
}
