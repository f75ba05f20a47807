import { Group } from "@mantine/core";
import { useContentUrls } from "@/api/contentUrls";
import type { Execution } from "@/api/types";
import { ArtifactCard } from "@/components/artifacts/ArtifactCard";
import { ZipButton } from "@/components/artifacts/ZipButton";
import { Section } from "@/components/layout/Section";

export function Published({ execution: { metadata, published } }: { execution: Execution }) {
  const urls = useContentUrls();
  if (published.length === 0) return null;
  return (
    <Section title="Published">
      {published.map(({ key, path, artifact }) =>
        path === "." ? (
          <ArtifactCard execution={metadata.name} key={key} title={key} artifact={artifact} />
        ) : (
          <ArtifactCard
            execution={metadata.name}
            key={key}
            title={path}
            artifact={artifact}
            downloadUrl={urls.published(metadata.name, path)}
          />
        ),
      )}
      <Group gap={8}>
        <ZipButton execution={metadata.name} url={urls.allPublished(metadata.name)}>
          Download all
        </ZipButton>
        <ZipButton execution={metadata.name} url={urls.workingTree(metadata.name)}>
          Download the working tree
        </ZipButton>
      </Group>
    </Section>
  );
}

export function GivenFiles({ execution: { metadata, spec } }: { execution: Execution }) {
  const given = Object.entries(spec.assets);
  if (spec.worktree) given.push(["Working tree", spec.worktree]);
  if (given.length === 0) return null;
  return (
    <Section title="Files that it was given">
      {given.map(([key, artifact]) => (
        <ArtifactCard
          execution={metadata.name}
          key={key}
          title={artifact.name ? `${key}: ${artifact.name}` : key}
          artifact={artifact}
          startsFolded
        />
      ))}
    </Section>
  );
}
