import type { FormKind } from "@/api/editor";
import classes from "./canvas.module.css";
import { KindCard } from "./KindCard";

export function FirstStep({ kinds, onAdd }: { kinds: FormKind[]; onAdd: (kind: string) => void }) {
  return (
    <section className={classes.first} aria-label="First step">
      <div>
        <h2>What happens first?</h2>
        <p>Choose a step. The + under it then adds the next.</p>
        {kinds.map((kind) => (
          <button key={kind.kind} type="button" onClick={() => onAdd(kind.kind)}>
            <KindCard kind={kind} />
          </button>
        ))}
      </div>
    </section>
  );
}
