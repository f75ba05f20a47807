import { useNavigate } from "react-router";
import { ITEMS_A_PAGE } from "@/api/items";
import { StateIcon } from "@/components/state/StateIcon";
import { Duration } from "@/components/Time";
import { shortNameOf } from "@/lib/items";
import { useWorkspace } from "@/workspace";
import { Pager } from "../items/Pager";
import { AttemptBar } from "./AttemptBar";
import type { Piece } from "./axis";
import { FoldButton, INDENT } from "./FoldButton";
import { RowName } from "./RowName";
import type { ItemRow as ItemRowData, PagerRow as PagerRowData } from "./rows";
import classes from "./timeline.module.css";
import type { Folding } from "./useFolding";

type Props = { row: ItemRowData; axis: Piece[]; end: number; folding: Folding };

export function ItemRow({ row: { item, of, depth, bars }, axis, end, folding }: Props) {
  const { paths } = useWorkspace();
  const navigate = useNavigate();
  const open = () => navigate(item.execution ? paths.execution(item.execution) : paths.step(of.execution, of.step));
  return (
    <li className={classes.row} data-idle={bars.length === 0 || undefined}>
      <div className={classes.label} style={{ marginLeft: depth * INDENT }}>
        <StateIcon state={item.state} decorative />
        <button type="button" aria-label={`Item ${item.n}: ${item.state}`} onClick={open}>
          <RowName name={shortNameOf(item)} />
        </button>
        {item.execution && <FoldButton label={`Steps of item ${item.n}`} name={item.execution} folding={folding} />}
        <small>{item.started_at && <Duration of={item} />}</small>
      </div>
      <div className={classes.track}>
        {bars.map((bar) => (
          <AttemptBar key={bar.attempt} bar={bar} axis={axis} end={end} critical={false} onClick={open} />
        ))}
        {bars.length === 0 && <p>{item.reason || "Starts when there is room."}</p>}
      </div>
    </li>
  );
}

export function PagerRow({ row: { of, total, depth }, folding }: { row: PagerRowData; folding: Folding }) {
  return (
    <li className={classes.row} data-idle>
      <div className={classes.label} style={{ marginLeft: depth * INDENT }}>
        <Pager
          page={Math.floor(of.after / ITEMS_A_PAGE)}
          total={total}
          hasNext={of.after + ITEMS_A_PAGE < total}
          onPage={(page) => folding.showPage({ ...of, after: page * ITEMS_A_PAGE })}
        />
      </div>
    </li>
  );
}
