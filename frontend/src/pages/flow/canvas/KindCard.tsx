import type { FormKind } from "@/api/editor";
import { KindIcon } from "@/components/KindIcon";
import { kindLook } from "@/components/kinds";
import classes from "./canvas.module.css";

/** A kind of step, and what it is for. */
export function KindCard({ kind: { kind, help } }: { kind: FormKind }) {
  return (
    <span className={classes.kind}>
      <span aria-hidden>
        <KindIcon kind={kind} />
      </span>
      <strong>{kindLook(kind).label}</strong>
      <small>{help}</small>
    </span>
  );
}
