import { Fragment } from "react";
import { useArtifactChanges } from "@/api/artifacts";
import { PatchView } from "@/components/content/PatchView";
import { Remark } from "@/components/content/Remark";
import { Revealed } from "@/components/content/Revealed";
import { Tag } from "@/components/content/Tag";
import { Loaded } from "@/components/feedback/Loaded";
import classes from "./artifacts.module.css";

/** How an artifact differs from an older one, file by file. */
export function Changes({ artifact, since }: { artifact: number; since: number }) {
  return (
    <Loaded query={useArtifactChanges(artifact, since)}>
      {({ items, has_more }) => (
        <>
          {items.length === 0 && <Remark>Nothing has changed.</Remark>}
          {items.map(({ path, change, diff }) => (
            <Fragment key={path}>
              {path !== "." && (
                <h3 className={classes.changed}>
                  <Revealed>{path}</Revealed>
                  <Tag>{change}</Tag>
                </h3>
              )}
              {diff === null ? (
                <Remark>It is not text, or there is too much to compare line by line.</Remark>
              ) : (
                diff && <PatchView>{diff}</PatchView>
              )}
            </Fragment>
          ))}
          {has_more && <Remark data-cut>More files have changed. Download both to compare them all.</Remark>}
        </>
      )}
    </Loaded>
  );
}
