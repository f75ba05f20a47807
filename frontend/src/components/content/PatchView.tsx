import { memo } from "react";
import classes from "./file.module.css";
import { PlainText } from "./PlainText";
import { Revealed } from "./Revealed";
import { parsePatch } from "./unifiedDiff";

// Each coloured line is an element, and many more than this would make the page stutter.
const MAX_COLOURED_LINES = 5000;

/** A unified diff, coloured. */
export const PatchView = memo(function PatchView({ children }: { children: string }) {
  // The numbers beside the lines already say where the first hunk is.
  const lines = parsePatch(children).slice(/^@@[-+\d, ]+@@\n/.test(children) ? 1 : 0);
  if (lines.length > MAX_COLOURED_LINES) return <PlainText>{children}</PlainText>;
  return (
    <div className={classes.patch}>
      {lines.map(({ kind, text, before, after }, index) => {
        const Words = kind === "added" ? "ins" : kind === "removed" ? "del" : "span";
        const opensFile = kind === "header" && text.startsWith("diff --git ");
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: a line is known only by its place in the diff
          <div key={index} data-kind={kind} data-file={opensFile || undefined} data-before={before} data-after={after}>
            <Words>
              <Revealed>{text}</Revealed>
            </Words>
          </div>
        );
      })}
    </div>
  );
});
