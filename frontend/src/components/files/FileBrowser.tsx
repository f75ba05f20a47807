import { IconFolderOpen } from "@tabler/icons-react";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { FolderEntry } from "@/api/types";
import { EmptyState } from "@/components/feedback/EmptyState";
import { Loaded } from "@/components/feedback/Loaded";
import { ScrollPane } from "@/components/layout/ScrollPane";
import { Breadcrumbs } from "./Breadcrumbs";
import { FolderList } from "./FolderList";
import classes from "./files.module.css";
import { Preview } from "./Preview";
import { pathIn, usePlace } from "./places";

type Props = {
  /** What the top folder is called. */
  root: string;
  /** The entries of the folder that `usePlace` names. */
  listing: UseQueryResult<FolderEntry[]>;
  urlOf: (path: string) => string;
  action?: ReactNode;
};

/** Folders that steps write, with the open file beside them. */
export function FileBrowser({ root, listing, urlOf, action }: Props) {
  const { folder, file } = usePlace();
  const open = listing.data?.find(({ name, kind }) => name === file && kind === "file");
  return (
    <div className={classes.browser} data-open={Boolean(open)}>
      <div className={classes.bar}>
        <Breadcrumbs root={root} folder={folder} />
        {action}
      </div>
      <ScrollPane>
        <Loaded query={listing}>
          {(entries) =>
            entries.length > 0 ? (
              <FolderList folder={folder} entries={entries} open={open} />
            ) : (
              <EmptyState icon={IconFolderOpen} title="This folder is empty">
                What steps write into it appears here.
              </EmptyState>
            )
          }
        </Loaded>
      </ScrollPane>
      {open && <Preview key={open.name} url={urlOf(pathIn(folder, open.name))} folder={folder} file={open} />}
    </div>
  );
}
