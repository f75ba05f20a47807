import { Anchor } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { CodeBlock } from "@/components/content/CodeBlock";
import { Values } from "@/components/content/Values";
import classes from "./call.module.css";
import { argumentsOf } from "./callArguments";

/** A call's arguments by name or, to see their types and escapes, as the JSON that runs. */
export function Arguments({ json }: { json: string }) {
  const [isRaw, { toggle }] = useDisclosure();
  const values = argumentsOf(json);
  const hasAny = Object.keys(values).length > 0;
  return (
    <section className={classes.arguments} aria-label="Arguments">
      <header>
        {hasAny ? "Arguments" : "No arguments"}
        {hasAny && (
          <Anchor component="button" inherit onClick={toggle}>
            {isRaw ? "Show by name" : "Show as JSON"}
          </Anchor>
        )}
      </header>
      {hasAny && (isRaw ? <CodeBlock>{json}</CodeBlock> : <Values values={values} />)}
    </section>
  );
}
