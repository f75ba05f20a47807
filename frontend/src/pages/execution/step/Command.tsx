import { IconChevronRight } from "@tabler/icons-react";
import { CodeBlock } from "@/components/content/CodeBlock";
import { Revealed } from "@/components/content/Revealed";
import classes from "./Command.module.css";

/** The command as run, quoted so that each argument's bounds show. It starts folded, to leave room for the log. */
export function Command({ words }: { words: string[] }) {
  const line = words
    .map((word) => (/^[\w.,:/@+=%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
  return (
    <details className={classes.command}>
      <summary>
        <IconChevronRight size={14} aria-hidden />
        Command
        <code>
          <Revealed>{line}</Revealed>
        </code>
      </summary>
      <CodeBlock>{line}</CodeBlock>
    </details>
  );
}
