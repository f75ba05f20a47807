import { Anchor } from "@mantine/core";
import { Link } from "react-router";
import type { Approval, Briefing } from "@/api/types";
import { Votes } from "@/components/approval/Votes";
import { FileCard } from "@/components/content/FileCard";
import { PatchView } from "@/components/content/PatchView";
import { Prose } from "@/components/content/Prose";
import { Remark } from "@/components/content/Remark";
import { Section } from "@/components/layout/Section";
import { useWorkspace } from "@/workspace";

/** What was said about the previous request, and how this one differs from it. */
export function SinceLastRound({ previous, changes }: { previous: Approval; changes: Briefing["changes"] }) {
  const { paths } = useWorkspace();
  return (
    <Section title="What changed since the last round">
      <Votes approval={previous} ofEarlier />
      {changes.length === 0 && (
        <Prose>Nothing: the question, the files, the outputs and the answers are the same.</Prose>
      )}
      {changes.map(({ subject, diff }) => (
        <FileCard key={subject} title={subject}>
          {diff ? <PatchView>{diff}</PatchView> : <Remark>It has changed, but cannot be compared line by line.</Remark>}
        </FileCard>
      ))}
      <Anchor component={Link} to={paths.request(previous.name)} size="sm" mr="auto">
        Read the previous request
      </Anchor>
    </Section>
  );
}
