import { diff3Merge } from "node-diff3";
import { linesOf } from "@/components/diff/rows";

export type Side = "theirs" | "mine" | "both";
/** Lines that both sides changed, each in its own way. `line` is where they start in the draft. */
export type Clash = { line: number; theirs: string; mine: string };
export type Merge = (string | Clash)[];

export function merge(base: string, theirs: string, mine: string): Merge {
  return diff3Merge(linesOf(theirs), linesOf(base), linesOf(mine)).map(({ ok, conflict }) =>
    conflict ? { line: conflict.bIndex + 1, theirs: conflict.a.join(""), mine: conflict.b.join("") } : ok.join(""),
  );
}

/** The merged text, or undefined while a clash has no side chosen. */
export function resolve(parts: Merge, sides: ReadonlyMap<Clash, Side>): string | undefined {
  const texts = parts.map((part) => {
    if (typeof part === "string") return part;
    const side = sides.get(part);
    // The last line of a file may have no end.
    return side === "both" ? part.theirs.replace(/[^\n]$/, "$&\n") + part.mine : side && part[side];
  });
  return texts.includes(undefined) ? undefined : texts.join("");
}
