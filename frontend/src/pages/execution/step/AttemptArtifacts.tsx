import type { Artifact, Attempt, Step } from "@/api/types";
import { ArtifactCard } from "@/components/artifacts/ArtifactCard";
import { Section } from "@/components/layout/Section";

const MOST_OPEN = 3;

export function AttemptArtifacts({ execution, step, attempt }: { execution: string; step: Step; attempt: Attempt }) {
  if (attempt.artifacts.length === 0) return null;
  const before = step.attempts.filter(({ n }) => n < attempt.n).toReversed();
  const forerunnersOf = ({ role, key }: Artifact) =>
    before.flatMap(({ n, artifacts }) =>
      artifacts.filter((each) => each.role === role && each.key === key).map(({ id }) => ({ attempt: n, id })),
    );

  return (
    <Section title="Artifacts">
      {attempt.artifacts.map((artifact, index) => (
        <ArtifactCard
          key={artifact.id}
          execution={execution}
          title={artifact.key}
          artifact={artifact}
          earlier={forerunnersOf(artifact)}
          startsFolded={index >= MOST_OPEN}
        />
      ))}
    </Section>
  );
}
