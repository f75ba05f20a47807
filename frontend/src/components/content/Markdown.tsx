import { useElementSize } from "@mantine/hooks";
import { IconArrowsHorizontal } from "@tabler/icons-react";
import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import classes from "./content.module.css";
import { splitHidden } from "./hiddenCharacters";

/** A phone draws no scroll bar, so a table that is wider than its place says so. */
function Table({ children }: { children?: ReactNode }) {
  const [place, table] = [useElementSize<HTMLDivElement>(), useElementSize<HTMLTableElement>()];
  const isWide = table.width > place.width + 1;
  return (
    <div className={classes.table}>
      {isWide && (
        <small>
          Scroll sideways for more columns <IconArrowsHorizontal size={14} aria-hidden />
        </small>
      )}
      <div ref={place.ref} tabIndex={isWide ? 0 : undefined}>
        <table ref={table.ref}>{children}</table>
      </div>
    </div>
  );
}

const components: Components = {
  // react-markdown empties an address such as javascript:, which leaves only the text.
  a: ({ href, children }) =>
    href ? (
      <a href={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  table: Table,
  // Loading an image would tell another host who reads this, and could carry data to it.
  img: ({ alt }) => `[image${alt ? `: ${alt}` : ""}]`,
};

type HtmlNode = { type: string; tagName?: string; properties?: object; value?: string; children?: HtmlNode[] };

/** Does what Revealed does, to the parsed text: in the source, such a character can be spelt as an entity. */
function revealHidden(parent: HtmlNode) {
  parent.children = parent.children?.flatMap((node): HtmlNode[] => {
    if (node.value === undefined) {
      revealHidden(node);
      return [node];
    }
    return splitHidden(node.value).map(({ text, hidden }) => {
      const words = { type: "text", value: text };
      const mark = { type: "element", tagName: "mark", properties: { className: classes.hidden }, children: [words] };
      return hidden ? mark : words;
    });
  });
}

/** Markdown that nobody vouches for. Raw HTML shows as text. */
export default function Markdown({ children }: { children: string }) {
  return (
    <div className={classes.markdown}>
      <ReactMarkdown remarkPlugins={[remarkGfm]} rehypePlugins={[() => revealHidden]} components={components}>
        {children}
      </ReactMarkdown>
    </div>
  );
}
