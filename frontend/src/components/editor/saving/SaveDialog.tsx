import { Modal } from "@mantine/core";
import { Conflict } from "./Conflict";
import { Review, type ReviewProps } from "./Review";

/** Shows what saving will change or, first, what someone else saved meanwhile. */
export function SaveDialog({ opened, ...review }: ReviewProps & { opened: boolean }) {
  const { editing, onClose } = review;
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
        <Review {...review} />
      )}
    </Modal>
  );
}
