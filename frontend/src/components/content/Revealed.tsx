import { memo } from "react";
import classes from "./content.module.css";
import { splitHidden } from "./hiddenCharacters";

/** Text in which nothing can hide: an invisible or direction-changing character is replaced by its code point. */
export const Revealed = memo(function Revealed({ children }: { children: string }) {
  return splitHidden(children).map(({ text, hidden }, index) =>
    hidden ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: a mark is known only by its place in the text
      <mark key={index} className={classes.hidden} title="An invisible or direction-changing character">
        {text}
      </mark>
    ) : (
      text
    ),
  );
});
