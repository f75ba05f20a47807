import type { GraphNode, Span } from "@/api/types";
import { CodeBlock } from "@/components/content/CodeBlock";
import { Prose } from "@/components/content/Prose";
import { textOf } from "@/components/editor/sourceText";
import { PanelBody, StepHeading } from "@/components/layout/CanvasLayout";
import { Fact, Facts } from "@/components/layout/Facts";
import { Section } from "@/components/layout/Section";

export function StepDefinition({ node, source, onClose }: { node: GraphNode; source: string; onClose: () => void }) {
  return (
    <>
      <StepHeading node={node} onClose={onClose} />
      <PanelBody>
        <Prose>{node.description}</Prose>
        <Facts>
          <Fact label="Starts">{node.needs.length > 0 ? `After ${node.needs.join(", ")}` : "At once"}</Fact>
          {Boolean(node.retry) && <Fact label="Retries">Up to {node.retry}</Fact>}
          {Boolean(node.repeat) && <Fact label="Rounds">Up to {node.repeat}</Fact>}
        </Facts>
        {node.when && (
          <Section title="Only when">
            <CodeBlock>{node.when}</CodeBlock>
          </Section>
        )}
        <Section title={`Source, from line ${node.span.line}`}>
          <CodeBlock>{excerpt(source, node.span)}</CodeBlock>
        </Section>
      </PanelBody>
    </>
  );
}

/** What a span covers, without the indentation that its place in the file gives it. */
function excerpt(source: string, span: Span): string {
  const indent = new RegExp(`^ {0,${span.column - 1}}`);
  const lines = textOf(source)
    .split("\n")
    .slice(span.line - 1, span.end_line);
  return lines
    .map((line, index) => {
      const kept = [...line].slice(0, index === lines.length - 1 ? span.end_column - 1 : undefined);
      return index === 0 ? kept.slice(span.column - 1).join("") : kept.join("").replace(indent, "");
    })
    .join("\n")
    .trimEnd();
}
