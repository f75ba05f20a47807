import { Link } from "react-router";
import { useVersions } from "@/api/definitions";
import type { Collection, Definition } from "@/api/types";
import { Tag } from "@/components/content/Tag";
import { Loaded } from "@/components/feedback/Loaded";
import { LoadMore } from "@/components/list/LoadMore";
import { TimeAgo } from "@/components/Time";
import classes from "./versions.module.css";

type Props = { collection: Collection; current: Definition; chosen: number };

export function VersionList({ collection, current, chosen }: Props) {
  const listing = useVersions(collection, current.metadata.name);
  return (
    <nav className={classes.list} aria-label="Versions">
      <Loaded query={listing}>
        {(versions) =>
          versions.map(({ version, saved_by, saved_at, commit, author }) => (
            <Link key={version} to={`?version=${version}`} replace aria-current={version === chosen || undefined}>
              <strong>Version {version}</strong>
              {version === current.version && <Tag>current</Tag>}
              <small>
                {saved_by} · <TimeAgo at={saved_at} />
              </small>
              {commit && (
                <small title={`${commit} by ${author}`}>
                  <code>{commit.replace(/^([0-9a-f]{7})[0-9a-f]+/, "$1")}</code> {author.replace(/ <.*/, "")}
                </small>
              )}
            </Link>
          ))
        }
      </Loaded>
      <LoadMore listing={listing} />
    </nav>
  );
}
