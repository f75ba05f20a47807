import { Modal } from "@mantine/core";
import type { Editing } from "../state/useEditing";
import { Conflict } from "./Conflict";
import { Review } from "./Review";

type Props = { opened: boolean; onClose: () => void; editing: Editing; pathOf: (name: string) => string };

/** Shows what saving will change or, first, what someone else saved meanwhile. */
export function SaveDialog({ opened, onClose, editing, pathOf }: Props) {
  const theirs = editing.outdated && !editing.newName ? editing.saved : undefined;
  return (
    <Modal
      opened={opened}
      onClose={onClose}
      title={theirs ? `Version ${theirs.version} was saved meanwhile` : "Review and save"}
      size={theirs ? 1200 : 860}
      transitionProps={{ exitDuration: 0 }}
    >
      {theirs ? (
        <Conflict key={theirs.version} editing={editing} theirs={theirs} onCancel={onClose} />
      ) : (
        <Review editing={editing} pathOf={pathOf} onClose={onClose} />
      )}
    </Modal>
  );
}
