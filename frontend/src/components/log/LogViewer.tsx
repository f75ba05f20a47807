import { ActionIcon, Tooltip } from "@mantine/core";
import { IconChevronDown, IconChevronsDown, IconChevronUp, IconDownload, IconSearch } from "@tabler/icons-react";
import { useMemo, useState } from "react";
import { useLog } from "@/api/attempts";
import type { AttemptId } from "@/api/types";
import { Loaded } from "@/components/feedback/Loaded";
import { LogLines } from "./LogLines";
import { linesOf } from "./lines";
import classes from "./log.module.css";
import { useLogSearch } from "./useLogSearch";

export function LogViewer({ attempt, live }: { attempt: AttemptId; live: boolean }) {
  const { query, url } = useLog(attempt, live);
  const { lines, cut } = useMemo(() => (query.data ? linesOf(query.data) : { lines: [], cut: false }), [query.data]);
  const search = useLogSearch(lines);
  const [following, setFollowing] = useState(true);

  return (
    <section className={classes.viewer} aria-label="Log">
      <div className={classes.toolbar}>
        <IconSearch size={14} aria-hidden />
        <input
          aria-label="Search the log"
          placeholder="Search the log"
          value={search.text}
          onChange={(event) => {
            search.find(event.currentTarget.value);
            setFollowing(false);
          }}
          onKeyDown={(event) => event.key === "Enter" && search.move(event.shiftKey ? -1 : 1)}
        />
        {search.text && (
          <>
            <output>{search.position}</output>
            <ActionIcon aria-label="Previous match" onClick={() => search.move(-1)}>
              <IconChevronUp size={15} />
            </ActionIcon>
            <ActionIcon aria-label="Next match" onClick={() => search.move(1)}>
              <IconChevronDown size={15} />
            </ActionIcon>
          </>
        )}
        <Tooltip label="Follow the end">
          <ActionIcon aria-label="Follow the end" aria-pressed={following} onClick={() => setFollowing(!following)}>
            <IconChevronsDown size={15} />
          </ActionIcon>
        </Tooltip>
        <Tooltip label="Download">
          <ActionIcon
            component="a"
            href={url}
            download={`${attempt.execution}-${attempt.step}-${attempt.n}.log`}
            aria-label="Download the log"
          >
            <IconDownload size={15} />
          </ActionIcon>
        </Tooltip>
      </div>
      {cut && <p className={classes.remark}>This is the end of a long log. Download it to read the rest.</p>}
      <Loaded query={query}>
        {() =>
          lines.length === 0 ? (
            <p className={classes.remark}>{live ? "Nothing is printed yet." : "Nothing was printed."}</p>
          ) : (
            <LogLines
              lines={lines}
              numbered={!cut}
              search={search.text}
              found={search.found}
              following={following}
              onFollowingChange={setFollowing}
            />
          )
        }
      </Loaded>
    </section>
  );
}
