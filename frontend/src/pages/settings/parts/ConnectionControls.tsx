import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import { type DialogAction, DialogMenu } from "@/components/dialog/DialogMenu";

type Props = {
  name: string;
  isTesting: boolean;
  onTest: () => void;
  editForm: ReactNode;
  deleteForm: ReactNode;
  more?: DialogAction[];
};

/** Test, Edit and Delete, for a provider, an MCP server or a channel. */
export function ConnectionControls({ name, isTesting, onTest, editForm, deleteForm, more = [] }: Props) {
  return (
    <>
      <Button variant="default" loading={isTesting} onClick={onTest}>
        Test
      </Button>
      <DialogMenu
        subject={name}
        actions={[
          { label: "Edit", title: `Edit ${name}`, dialog: editForm },
          ...more,
          { label: "Delete", title: `Delete ${name}?`, danger: true, dialog: deleteForm },
        ]}
      />
    </>
  );
}
