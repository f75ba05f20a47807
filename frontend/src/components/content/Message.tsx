import classes from "./content.module.css";

/** A message from the server, which puts `names` in backticks. */
export function Message({ children }: { children: string }) {
  return (
    <span className={classes.message}>
      {children.split(/`([^`]+)`/).map((part, index) =>
        // biome-ignore lint/suspicious/noArrayIndexKey: a part is known only by its place in the message
        index % 2 === 1 ? <code key={index}>{part}</code> : part,
      )}
    </span>
  );
}
