import { IconLock } from "@tabler/icons-react";
import { useContentUrls } from "@/api/contentUrls";
import { useFolder } from "@/api/executions";
import type { Execution } from "@/api/types";
import { useFilesBlocked } from "@/components/artifacts/useFilesBlocked";
import { ZipButton } from "@/components/artifacts/ZipButton";
import { EmptyState } from "@/components/feedback/EmptyState";
import { FileBrowser } from "@/components/files/FileBrowser";
import { usePlace } from "@/components/files/places";

/** The execution's folder of its drive. Secrets are not masked there, so not everyone may look. */
export function FilesView({ execution }: { execution: Execution }) {
  const blocked = useFilesBlocked(execution.metadata.name, "browse files");
  if (!blocked) return <Files execution={execution} />;
  return (
    <EmptyState icon={IconLock} title={`Files are for ${execution.files_closed ? "admins" : "editors"}`}>
      {blocked}
    </EmptyState>
  );
}

function Files({ execution }: { execution: Execution }) {
  const { name } = execution.metadata;
  const urls = useContentUrls();
  return (
    <FileBrowser
      root="flow"
      listing={useFolder(execution, usePlace().folder)}
      urlOf={(path) => urls.flowFile(name, path)}
      action={
        <ZipButton execution={name} url={urls.workingTree(name)}>
          Download all
        </ZipButton>
      }
    />
  );
}
