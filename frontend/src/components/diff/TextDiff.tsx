import { IconSelector } from "@tabler/icons-react";
import { Fragment, useMemo, useState } from "react";
import { Revealed } from "@/components/content/Revealed";
import { plural } from "@/lib/plural";
import classes from "./diff.module.css";
import { type Block, blocksOf, diffRows, type Row } from "./rows";

type Props = { label: string; before: string; after: string; maxHeight?: string };

const TONES = { same: undefined, removed: "danger", added: "success" };
const SIGNS = { same: "", removed: "−", added: "+" };

/** The lines in which two texts differ, among their neighbours. */
export function TextDiff({ label, before, after, maxHeight }: Props) {
  const rows = useMemo(() => diffRows(before, after), [before, after]);
  const count = (kind: Row["kind"]) => rows.filter((row) => row.kind === kind).length;
  const sameButForEnds = before.replaceAll("\r\n", "\n") === after.replaceAll("\r\n", "\n");

  return (
    <section className={classes.diff} style={{ maxHeight }} aria-label={label}>
      <header>
        <h2>{label}</h2>
        {sameButForEnds && <span>{before === after ? "The texts are the same." : "Only line ends differ."}</span>}
        <span data-tone="success">+{count("added")}</span>
        <span data-tone="danger">−{count("removed")}</span>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className={classes.lines} tabIndex={0}>
        {blocksOf(rows).map((block) => (
          <Lines key={keyOf(block.rows[0])} block={block} />
        ))}
      </div>
    </section>
  );
}

function keyOf(row: Row | undefined): string {
  return `${row?.before} ${row?.after}`;
}

function Lines({ block }: { block: Block }) {
  const [unfolded, setUnfolded] = useState(false);
  if (!block.folded || unfolded) return block.rows.map((row) => <Line key={keyOf(row)} row={row} />);
  return (
    <button type="button" className={classes.fold} onClick={() => setUnfolded(true)}>
      <IconSelector size={14} aria-hidden />
      {plural(block.rows.length, "unchanged line")}
    </button>
  );
}

function Line({ row: { kind, before, after, pieces } }: { row: Row }) {
  const Text = ({ same: "span", removed: "del", added: "ins" } as const)[kind];
  return (
    <div className={classes.line} data-tone={TONES[kind]}>
      <small aria-hidden>{before}</small>
      <small aria-hidden>{after}</small>
      <b aria-hidden>{SIGNS[kind]}</b>
      <Text>
        {pieces.map(({ text, changed }, index) => {
          const Piece = changed ? "mark" : Fragment;
          return (
            // biome-ignore lint/suspicious/noArrayIndexKey: a piece is known only by its place in the line
            <Piece key={index}>
              <Revealed>{text}</Revealed>
            </Piece>
          );
        })}
      </Text>
    </div>
  );
}
