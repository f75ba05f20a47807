import { IconLock } from "@tabler/icons-react";
import type { Consequence, Piece } from "@/api/types";
import { Revealed } from "@/components/content/Revealed";
import classes from "./consequences.module.css";

const MEANINGS: Piece[] = [
  { kind: "value", text: "filled in" },
  { kind: "unknown", text: "not known yet" },
  { kind: "secret", text: "secret" },
];

// These hold a list of arguments, each of which reaches the program whole, whatever spaces are in it.
const WORD_LISTS = ["Command", "Arguments"];

/** A step's command, script, prompt and environment, as far as they are known. */
export function Details({ details }: Pick<Consequence, "details">) {
  return (
    <dl className={classes.details}>
      {details.map(({ label, words }, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: labels repeat, as with several drives
        <div key={place}>
          <dt>{label}</dt>
          <dd data-words={WORD_LISTS.includes(label)}>
            {words.map((pieces, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a word is known only by its place in the command
              <Word key={index} pieces={pieces} />
            ))}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Word({ pieces }: { pieces: Piece[] }) {
  return (
    <code>
      {pieces.map((piece, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a piece is known only by its place in the word
        <PieceOfWord key={index} {...piece} />
      ))}
    </code>
  );
}

function PieceOfWord({ kind, text }: Piece) {
  return (
    <span className={classes.piece} data-kind={kind} title={MEANINGS.find((each) => each.kind === kind)?.text}>
      {kind === "secret" && <IconLock size={12} aria-hidden />}
      <Revealed>{text}</Revealed>
    </span>
  );
}

/** What the looks of these pieces mean. */
export function Legend({ pieces }: { pieces: Piece[] }) {
  const used = MEANINGS.filter(({ kind }) => pieces.some((piece) => piece.kind === kind));
  if (used.length === 0) return null;
  return (
    <p className={classes.legend}>
      How values are marked:
      {used.map((meaning) => (
        <PieceOfWord key={meaning.kind} {...meaning} />
      ))}
    </p>
  );
}
