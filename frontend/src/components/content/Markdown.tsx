import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import classes from "./content.module.css";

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
  // Loading an image would tell another host who reads this, and could carry data to it.
  img: ({ alt }) => `[image${alt ? `: ${alt}` : ""}]`,
};

/** Markdown that nobody vouches for. Raw HTML shows as text. */
export default function Markdown({ children }: { children: string }) {
  return (
    <div className={classes.markdown}>
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
        {children}
      </ReactMarkdown>
    </div>
  );
}
