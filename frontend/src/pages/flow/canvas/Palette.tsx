import { Tooltip } from "@mantine/core";
import type { FormKind } from "@/api/editor";
import { kindLook } from "@/components/kinds";
import classes from "./canvas.module.css";

export const DRAGGED_KIND = "application/x-sayso-step-kind";

type Props = { kinds: FormKind[]; blocked: string | null; onAdd: (kind: string) => void };

/** A click adds a step that needs no other; dragging onto a step adds one after it. */
export function Palette({ kinds, blocked, onAdd }: Props) {
  return (
    <fieldset className={classes.palette} aria-label="Add a step">
      <span aria-hidden>Add</span>
      {kinds.map(({ kind, help }) => {
        const { icon: Icon, label } = kindLook(kind);
        return (
          <Tooltip key={kind} label={blocked ?? help} position="bottom" openDelay={500}>
            <button
              type="button"
              aria-label={`Add: ${label}`}
              aria-disabled={blocked ? true : undefined}
              draggable={!blocked}
              onDragStart={({ dataTransfer }) => dataTransfer.setData(DRAGGED_KIND, kind)}
              onClick={() => blocked || onAdd(kind)}
            >
              <Icon size={16} aria-hidden />
              <span>{label}</span>
            </button>
          </Tooltip>
        );
      })}
    </fieldset>
  );
}
