import { ActionIcon } from "@mantine/core";
import { IconChevronDown, IconChevronRight } from "@tabler/icons-react";
import type { Folding } from "./useFolding";

export const INDENT = 16;

export function FoldButton({ label, name, folding }: { label: string; name: string; folding: Folding }) {
  const isOpen = folding.isOpen(name);
  return (
    <ActionIcon size="sm" aria-label={label} aria-expanded={isOpen} onClick={() => folding.toggle(name)}>
      {isOpen ? <IconChevronDown size={14} /> : <IconChevronRight size={14} />}
    </ActionIcon>
  );
}
