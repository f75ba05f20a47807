import { IconChevronRight } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { CodeBlock } from "@/components/content/CodeBlock";
import { Revealed } from "@/components/content/Revealed";
import { Tag } from "@/components/content/Tag";
import { Section } from "@/components/layout/Section";
import { StateIcon } from "@/components/state/StateIcon";
import { Duration } from "@/components/Time";
import { Arguments } from "./Arguments";
import classes from "./call.module.css";
import { gistOf } from "./callArguments";
import { standingOf } from "./standing";
import type { Call } from "./turns";

type Props = {
  call: Call;
  open: boolean;
  /** Whether the page around it is this call's request. */
  isAsked?: boolean;
  children: ReactNode;
};

/** A tool call on one line, which unfolds. Its children, such as its buttons, never show without its arguments. */
export function CallCard({ call, open, isAsked, children }: Props) {
  const { look, words } = standingOf(call);
  // What a model sent in an invalid call need not be JSON.
  const isJson = call.state !== "Invalid";
  return (
    <details className={classes.call} open={open} data-look={look} aria-label={`Call ${call.n}: ${call.tool}`}>
      <summary>
        <StateIcon state={look} />
        <strong>
          <Revealed>{call.tool}</Revealed>
        </strong>
        <code>{isJson && <Revealed>{gistOf(call.arguments)}</Revealed>}</code>
        {isAsked && <Tag>This request</Tag>}
        <small>{words || <Duration of={call} />}</small>
        <IconChevronRight size={14} aria-hidden />
      </summary>
      <div>
        {isJson ? (
          <Arguments json={call.arguments} />
        ) : (
          <Section title="What the model sent">
            <CodeBlock>{call.arguments}</CodeBlock>
          </Section>
        )}
        {call.result && (
          <Section title="Result">
            <CodeBlock>{call.result}</CodeBlock>
          </Section>
        )}
        {children}
      </div>
    </details>
  );
}
