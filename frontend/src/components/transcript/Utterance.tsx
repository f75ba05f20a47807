import { IconChevronRight, IconMessage, IconSparkles } from "@tabler/icons-react";
import type { TranscriptEntry } from "@/api/types";
import { Formatted } from "@/components/content/Formatted";
import { Revealed } from "@/components/content/Revealed";
import { Notice } from "@/components/feedback/Notice";
import { Cost, hasCost } from "@/components/usage/Cost";
import classes from "./transcript.module.css";

type Props = {
  entry: TranscriptEntry;
  agent: string;
  /** For an approver, since Markdown leaves things out, such as where a link leads. Its parser then stays unloaded. */
  asWritten: boolean;
};

/** An entry that is words. What the model was told shows as it was sent, and only its replies as Markdown. */
export function Utterance({ entry: { kind, text, usage }, agent, asWritten }: Props) {
  const verbatim = (
    <p className={classes.told}>
      <Revealed>{text.trimEnd()}</Revealed>
    </p>
  );
  switch (kind) {
    case "instructions":
      return (
        <details className={classes.instructions}>
          <summary className={classes.speaker}>
            <IconChevronRight size={14} aria-hidden /> Instructions
          </summary>
          {verbatim}
        </details>
      );
    case "prompt":
      return (
        <>
          <div className={classes.speaker}>
            <IconMessage size={14} aria-hidden /> Prompt
          </div>
          {verbatim}
        </>
      );
    case "reply":
      return (
        <>
          <div className={classes.speaker}>
            <IconSparkles size={14} color="var(--accent)" aria-hidden /> {agent}
            {hasCost(usage) && <Cost usage={usage} />}
          </div>
          <div className={classes.reply}>
            <Formatted asWritten={asWritten}>{text}</Formatted>
          </div>
        </>
      );
    default:
      return (
        <Notice tone="attention">
          <Revealed>{text}</Revealed>
        </Notice>
      );
  }
}
