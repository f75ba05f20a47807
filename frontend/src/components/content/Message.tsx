import { Fragment } from "react";
import classes from "./content.module.css";
import { Revealed } from "./Revealed";

/** A message from the server, which puts `names` in backticks. */
export function Message({ children }: { children: string }) {
  return (
    <span className={classes.message}>
      {children.split(/`([^`]+)`/).map((part, index) => {
        const Part = index % 2 === 1 ? "code" : Fragment;
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: a part is known only by its place in the message
          <Part key={index}>
            <Revealed>{part}</Revealed>
          </Part>
        );
      })}
    </span>
  );
}
