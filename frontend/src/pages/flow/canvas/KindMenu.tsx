import { Menu, Portal } from "@mantine/core";
import type { FormKind } from "@/api/editor";
import type { Place } from "@/components/graph/context";
import { focusStep, type ScreenPoint } from "@/components/graph/elements";
import classes from "./canvas.module.css";
import { KindCard } from "./KindCard";

type Props = {
  kinds: FormKind[];
  place: Place;
  at: ScreenPoint;
  onChoose: (kind: string) => void;
  onClose: () => void;
};

/** Asks which kind of step goes in a place. */
export function KindMenu({ kinds, place: { after, before }, at, onChoose, onClose }: Props) {
  function close() {
    onClose();
    if (after) focusStep(after);
  }

  return (
    <Menu
      opened
      onClose={close}
      width="min(372px, 94vw)"
      returnFocus={false}
      // By default the key that opened the menu would close it.
      clickOutsideEvents={["mousedown", "touchstart"]}
    >
      <Portal>
        <Menu.Target>
          <span className={classes.anchor} style={{ left: at.x, top: at.y }} />
        </Menu.Target>
      </Portal>
      <Menu.Dropdown>
        <Menu.Label className={classes.place}>
          {before ? `Add between ${after} and ${before}` : `Add after ${after}`}
        </Menu.Label>
        {kinds.map((kind, index) => (
          <Menu.Item
            key={kind.kind}
            px={8}
            data-autofocus={index === 0 || undefined}
            onClick={() => onChoose(kind.kind)}
          >
            <KindCard kind={kind} />
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
