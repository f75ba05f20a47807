import { Anchor } from "@mantine/core";
import { useMemo } from "react";
import { Link } from "react-router";
import { useContentUrls } from "@/api/contentUrls";
import { useFileText } from "@/api/fileText";
import type { Approval, Briefing } from "@/api/types";
import { Votes } from "@/components/approval/Votes";
import { FileCard } from "@/components/content/FileCard";
import { PatchView } from "@/components/content/PatchView";
import { Prose } from "@/components/content/Prose";
import { Remark } from "@/components/content/Remark";
import { interdiff } from "@/components/diff/interdiff";
import { Loading } from "@/components/feedback/Loading";
import { Section } from "@/components/layout/Section";
import { useWorkspace } from "@/workspace";

type Props = { approval: Approval; previous: Approval; changes: Briefing["changes"] };

/** What was said about the previous request, and how this one differs from it. */
export default function SinceLastRound({ approval, previous, changes }: Props) {
  const { paths } = useWorkspace();
  const urls = useContentUrls();
  return (
    <Section title="What changed since the last round">
      <Votes approval={previous} ofEarlier />
      {changes.length === 0 && (
        <Prose>Nothing: the question, the files, the outputs, the JSON and the answers are the same.</Prose>
      )}
      {changes.map(({ subject, diff }) => (
        <FileCard key={subject} title={subject}>
          {[previous, approval].every((request) => showsPatch(request, subject)) ? (
            <BetweenPatches
              earlier={urls.attachment(previous.name, subject)}
              later={urls.attachment(approval.name, subject)}
              diff={diff}
            />
          ) : (
            <Difference diff={diff} />
          )}
        </FileCard>
      ))}
      <Anchor component={Link} to={paths.request(previous.name)} size="sm" mr="auto">
        Read the previous request
      </Anchor>
    </Section>
  );
}

function showsPatch({ files, can_open_files }: Approval, subject: string): boolean {
  return can_open_files && files.some(({ path, kind }) => path === subject && kind === "diff");
}

function Difference({ diff }: { diff: string | null }) {
  return diff ? <PatchView>{diff}</PatchView> : <Remark>It has changed, but is not compared line by line here.</Remark>;
}

/** A diff of two diffs is hard to read, so where it can, this shows what changed in the files that they are about. */
function BetweenPatches({ earlier, later, diff }: { earlier: string; later: string; diff: string | null }) {
  const queries = [useFileText(earlier), useFileText(later)];
  const [was, is] = queries.map(({ data }) => (data && data.bytesRead === data.size ? data.text : undefined));
  const inFiles = useMemo(() => (was === undefined || is === undefined ? null : interdiff(was, is)), [was, is]);
  return queries.some(({ isPending }) => isPending) ? <Loading /> : <Difference diff={inFiles || diff} />;
}
