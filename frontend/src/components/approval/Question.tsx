import { Stack, Title } from "@mantine/core";
import type { Approval } from "@/api/types";
import { Prose } from "@/components/content/Prose";
import { Revealed } from "@/components/content/Revealed";
import { Notice } from "@/components/feedback/Notice";

export function QuestionTitle({ size, children }: { size: "md" | "xl"; children: string }) {
  return (
    <Title
      order={2}
      fz={children.length > 160 ? "md" : size}
      lh={1.35}
      lts="-0.015em"
      style={{ overflowWrap: "anywhere" }}
    >
      <Revealed>{children}</Revealed>
    </Title>
  );
}

/** What is asked: its first line as a heading, the rest below, and why it is asked if that is not plain. */
export function Question({ approval, size }: { approval: Approval; size: "md" | "xl" }) {
  const [first = "", ...rest] = approval.target.replace(/^[ \n]+/, "").split(/\r?\n/);
  return (
    <Stack gap={8}>
      <QuestionTitle size={size}>{first}</QuestionTitle>
      <Prose>{rest.join("\n").replace(/^\n+/, "")}</Prose>
      {approval.note && (
        <Notice tone="attention">
          <Revealed>{approval.note}</Revealed>
        </Notice>
      )}
    </Stack>
  );
}
