import { IconFolderOpen, IconLock } from "@tabler/icons-react";
import { useContentUrls } from "@/api/contentUrls";
import { useFolder } from "@/api/executions";
import type { Execution } from "@/api/types";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { ScrollPane } from "@/components/layout/ScrollPane";
import { useUrlState } from "@/lib/useUrlState";
import { useWorkspace } from "@/workspace";
import { Breadcrumbs } from "./Breadcrumbs";
import { FolderList } from "./FolderList";
import classes from "./files.module.css";
import { Preview } from "./Preview";

/** The execution's folder of its drive. Secrets are not masked there, so viewers may not look. */
export function FilesView({ execution }: { execution: Execution }) {
  const blocked = useWorkspace().needsEditor("browse files, since secrets are not masked in them");
  if (!blocked) return <Browser execution={execution} />;
  return (
    <EmptyState icon={IconLock} title="Files are for editors">
      {blocked}
    </EmptyState>
  );
}

function Browser({ execution }: { execution: Execution }) {
  const [{ folder = "", file }] = useUrlState<"folder" | "file">();
  const listing = useFolder(execution, folder);
  const open = listing.data?.find(({ name, kind }) => name === file && kind === "file");
  return (
    <div className={classes.browser} data-open={Boolean(open)}>
      <Breadcrumbs folder={folder} zipUrl={useContentUrls().workingTree(execution.metadata.name)} />
      <ScrollPane>
        <Loaded query={listing}>
          {(entries) =>
            entries.length > 0 ? (
              <FolderList folder={folder} entries={entries} open={open} />
            ) : (
              <EmptyState icon={IconFolderOpen} title="This folder is empty">
                What the steps write under /flow appears here.
              </EmptyState>
            )
          }
        </Loaded>
      </ScrollPane>
      {open && <Preview key={open.name} execution={execution.metadata.name} folder={folder} file={open} />}
    </div>
  );
}
