import { IconPlus, IconTrash } from "@tabler/icons-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import { IconButton } from "@/components/editor/IconButton";
import { useForm } from "../context";
import { focusControl } from "../focus";
import form from "../form.module.css";
import classes from "./controls.module.css";

type Props = {
  label: string;
  onAdd?: () => void;
  /** The text of each row, if a row is no more than that. Enter then goes on to the next, and Shift-Enter breaks a line. */
  texts?: string[];
  children: ReactNode;
};

/** The items of a list or the entries of a map. A new one gets the focus. */
export function Rows({ label, onAdd, texts, children }: Props) {
  const rows = useRef<HTMLDivElement>(null);
  const { readOnly } = useForm();

  function add() {
    flushSync(() => onAdd?.());
    focusControl(rows.current?.lastElementChild);
  }

  function goOnAtEnter(event: KeyboardEvent) {
    const control = event.target as Element;
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing || readOnly) return;
    // On a button, or with a completion chosen, Enter has a use already.
    if (!control.matches("input, textarea, [contenteditable]") || control.hasAttribute("aria-activedescendant")) return;
    const all = [...(rows.current?.children ?? [])];
    const place = all.findIndex((row) => row.contains(control));
    const text = texts?.[place];
    if (text === undefined || text.includes("\n")) return;

    event.preventDefault();
    event.stopPropagation();
    if (all[place + 1]) focusControl(all[place + 1]);
    else if (text && onAdd) add();
  }

  return (
    <>
      <div ref={rows} className={classes.rows} onKeyDownCapture={goOnAtEnter}>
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
