import { IconPlus } from "@tabler/icons-react";
import type { ComponentProps } from "react";
import { DialogButton } from "@/components/dialog/DialogButton";

export function AddButton(props: ComponentProps<typeof DialogButton>) {
  return <DialogButton leftSection={<IconPlus size={14} aria-hidden />} {...props} />;
}
