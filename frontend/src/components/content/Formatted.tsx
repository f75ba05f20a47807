import { lazy, memo, Suspense } from "react";
import classes from "./file.module.css";
import { PlainText } from "./PlainText";
import { Prose } from "./Prose";

const Markdown = lazy(() => import("./Markdown"));

// Parsing more than this as Markdown would freeze the page.
const MAX_MARKDOWN_LENGTH = 100_000;
const MARKDOWN_SYNTAX = /[*`|]|\]\(|~~|\b_|https?:|^ {0,8}(?:[#>+=-]|\d+[.)] )/m;

type Props = { asWritten?: boolean; children: string };

/** Text that may be Markdown. The parser is fetched only for text that uses its syntax. */
export const Formatted = memo(function Formatted({ asWritten, children }: Props) {
  if (children.length > MAX_MARKDOWN_LENGTH) return <PlainText>{children}</PlainText>;

  const words = (
    <div className={classes.words}>
      <Prose>{children.trim()}</Prose>
    </div>
  );
  if (asWritten || !MARKDOWN_SYNTAX.test(children)) return words;
  return (
    <Suspense fallback={words}>
      <Markdown>{children}</Markdown>
    </Suspense>
  );
});
