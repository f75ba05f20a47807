import { lazy, Suspense } from "react";
import { useAnswer } from "@/api/attempts";
import type { AttemptId } from "@/api/types";
import { Loaded } from "@/components/feedback/Loaded";
import { Loading } from "@/components/feedback/Loading";
import { CodeBlock } from "./CodeBlock";
import { Prose } from "./Prose";

const Markdown = lazy(() => import("./Markdown"));

// Parsing more than this as Markdown would freeze the page.
const MAX_MARKDOWN_LENGTH = 100_000;

export function AgentAnswer({ attempt }: { attempt: AttemptId }) {
  return <Loaded query={useAnswer(attempt)}>{(answer) => <Answer text={answer} />}</Loaded>;
}

function Answer({ text }: { text: string }) {
  if (!text.trim()) return <Prose>The agent gave no answer.</Prose>;
  if (text.length > MAX_MARKDOWN_LENGTH) return <CodeBlock>{text}</CodeBlock>;
  return (
    <Suspense fallback={<Loading />}>
      <Markdown>{text}</Markdown>
    </Suspense>
  );
}
