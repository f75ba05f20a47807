import { IconPlus, IconTrash } from "@tabler/icons-react";
import { type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import { IconButton } from "@/components/editor/IconButton";
import { useForm } from "../context";
import { focusControl } from "../focus";
import form from "../form.module.css";
import classes from "./controls.module.css";

type Props = { label: string; onAdd?: () => void; children: ReactNode };

/** The items of a list or the entries of a map. A new one gets the focus. */
export function Rows({ label, onAdd, children }: Props) {
  const rows = useRef<HTMLDivElement>(null);
  const { readOnly } = useForm();

  function add() {
    flushSync(() => onAdd?.());
    focusControl(rows.current?.lastElementChild);
  }

  return (
    <>
      <div ref={rows} className={classes.rows}>
        {children}
      </div>
      {onAdd && !readOnly && (
        <button type="button" className={form.chip} aria-label={`Add to ${label}`} onClick={add}>
          <IconPlus size={12} aria-hidden />
          Add
        </button>
      )}
    </>
  );
}

export function Row({ label, onRemove, children }: { label: string; onRemove?: () => void; children: ReactNode }) {
  const { readOnly } = useForm();
  return (
    <div className={classes.row}>
      {children}
      {onRemove && !readOnly && (
        <IconButton size="sm" mt={6} icon={IconTrash} label={`Remove ${label}`} onClick={onRemove} />
      )}
    </div>
  );
}
