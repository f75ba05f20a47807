import { ActionIcon, Anchor, Tooltip } from "@mantine/core";
import {
  IconChevronDown,
  IconChevronsDown,
  IconChevronUp,
  IconCut,
  IconDownload,
  IconSearch,
} from "@tabler/icons-react";
import { useMemo, useState } from "react";
import { type LogSide, useLog } from "@/api/logs";
import type { AttemptId } from "@/api/types";
import { Loaded } from "@/components/feedback/Loaded";
import { LogLines } from "./LogLines";
import { linesOf } from "./lines";
import classes from "./log.module.css";
import { useLogSearch } from "./useLogSearch";

export function LogViewer({ attempt, live }: { attempt: AttemptId; live: boolean }) {
  const [side, setSide] = useState<LogSide>("end");
  const { query, url } = useLog(attempt, side, live);
  const { lines, cut } = useMemo(
    () => (query.data ? linesOf(query.data, side) : { lines: [], cut: false }),
    [query.data, side],
  );
  const search = useLogSearch(lines);
  const [following, setFollowing] = useState(true);

  function show(next: LogSide) {
    setSide(next);
    setFollowing(next === "end");
  }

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
            <output>
              {search.position}
              {cut && " in this part"}
            </output>
            <ActionIcon aria-label="Previous match" onClick={() => search.move(-1)}>
              <IconChevronUp size={15} />
            </ActionIcon>
            <ActionIcon aria-label="Next match" onClick={() => search.move(1)}>
              <IconChevronDown size={15} />
            </ActionIcon>
          </>
        )}
        <Tooltip label="Follow the end">
          <ActionIcon
            aria-label="Follow the end"
            aria-pressed={following}
            onClick={() => (following ? setFollowing(false) : show("end"))}
          >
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
      {cut && side === "end" && <Cut shown="end" onTurn={() => show("start")} />}
      <Loaded query={query}>
        {() =>
          lines.length === 0 ? (
            <p className={classes.remark}>{live ? "Nothing is printed yet." : "Nothing was printed."}</p>
          ) : (
            <LogLines
              key={side}
              lines={lines}
              numbered={side === "start" || !cut}
              search={search.text}
              found={search.found}
              following={following}
              onFollowingChange={setFollowing}
            />
          )
        }
      </Loaded>
      {side === "start" && <Cut shown="start" onTurn={() => show("end")} />}
    </section>
  );
}

function Cut({ shown, onTurn }: { shown: LogSide; onTurn: () => void }) {
  return (
    <p className={classes.cut}>
      <IconCut size={14} aria-hidden />
      This is only the {shown} of a long log. The download has the rest.
      <Anchor component="button" inherit c="var(--accent)" onClick={onTurn}>
        Show the {shown === "end" ? "start" : "end"}
      </Anchor>
    </p>
  );
}
