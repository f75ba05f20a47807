import { ActionIcon, Anchor, Highlight, Tooltip } from "@mantine/core";
import { useDisclosure, useFocusTrap } from "@mantine/hooks";
import {
  IconArrowsMaximize,
  IconArrowsMinimize,
  IconChevronDown,
  IconChevronsDown,
  IconChevronUp,
  IconCut,
  IconDownload,
  IconSearch,
} from "@tabler/icons-react";
import { type KeyboardEvent, useMemo, useState } from "react";
import { type LogPlace, useLog } from "@/api/logs";
import type { AttemptId } from "@/api/types";
import { Loaded } from "@/components/feedback/Loaded";
import { formatCount } from "@/lib/plural";
import { LogLines } from "./LogLines";
import { linesOf } from "./lines";
import classes from "./log.module.css";
import { useLogSearch } from "./useLogSearch";

// How much is shown before a match. Even as empty lines, it must be fewer than the page holds.
const LEAD_BYTES = 32 * 1024;

export function LogViewer({ attempt, live }: { attempt: AttemptId; live: boolean }) {
  const [place, setPlace] = useState<LogPlace>("end");
  const { query, url } = useLog(attempt, place, live);
  const { lines, cut } = useMemo(
    () => (query.data ? linesOf(query.data, place === "end" ? "end" : "start") : { lines: [], cut: false }),
    [query.data, place],
  );
  const [following, setFollowing] = useState(true);
  const [filling, fill] = useDisclosure();
  const trap = useFocusTrap(filling);

  const { match, ...search } = useLogSearch(attempt, live);
  const index = match ? lines.findIndex(({ offset }) => offset === match.offset) : -1;
  const found = lines[index];
  const isWhole = place === "end" && !cut;
  const [visited, setVisited] = useState<number>();
  // A match that the person has gone away from does not pull them back.
  const [left, setLeft] = useState<number>();
  if (match && query.data && match.visit !== visited) {
    setVisited(match.visit);
    setFollowing(false);
    // A line that a whole log lacks is new, and about to arrive.
    if (!found && !isWhole) setPlace(Math.max(0, match.offset - LEAD_BYTES));
  }

  function show(next: LogPlace) {
    setPlace(next);
    setLeft(visited);
    setFollowing(next === "end");
  }

  const asDialog = {
    role: "dialog",
    "aria-modal": true,
    onKeyDown(event: KeyboardEvent) {
      if (event.key !== "Escape") return;
      // The panel behind it would close too.
      event.stopPropagation();
      fill.close();
    },
  };
  return (
    <section ref={trap} className={classes.viewer} aria-label="Log" {...(filling && asDialog)}>
      <div className={classes.toolbar}>
        <IconSearch size={14} aria-hidden />
        <input
          aria-label="Search the log"
          placeholder="Search the log"
          value={search.text}
          maxLength={200}
          onChange={(event) => search.find(event.currentTarget.value)}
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
        <Tooltip label="Fill the window">
          <ActionIcon aria-label="Fill the window" aria-pressed={filling} onClick={fill.toggle}>
            {filling ? <IconArrowsMinimize size={15} /> : <IconArrowsMaximize size={15} />}
          </ActionIcon>
        </Tooltip>
      </div>
      {!isWhole && <Cut place={place} onShow={show} />}
      {match && found && !found.text.includes(match.excerpt) && (
        <p className={classes.excerpt}>
          Far into line {formatCount(match.line)}:{" "}
          <Highlight span inherit highlight={search.text}>
            {match.excerpt}
          </Highlight>
        </p>
      )}
      <Loaded query={query}>
        {() =>
          lines.length === 0 ? (
            <p className={classes.remark}>{live ? "Nothing is printed yet." : "Nothing was printed."}</p>
          ) : (
            <LogLines
              key={place}
              lines={lines}
              firstNumber={lines[0]?.offset === 0 ? 1 : match && found && match.line - index}
              search={search.text}
              found={found && match?.visit !== left ? index : undefined}
              visit={match?.visit}
              following={following}
              onFollowingChange={setFollowing}
            />
          )
        }
      </Loaded>
    </section>
  );
}

function Cut({ place, onShow }: { place: LogPlace; onShow: (place: LogPlace) => void }) {
  const link = (to: LogPlace, label: string) =>
    place !== to && (
      <Anchor component="button" inherit c="var(--accent)" onClick={() => onShow(to)}>
        {label}
      </Anchor>
    );
  return (
    <p className={classes.cut}>
      <IconCut size={14} aria-hidden />
      This is only {place === "end" ? "the end" : place === 0 ? "the start" : "a part"} of a long log.
      {link(0, "Show the start")}
      {link("end", "Show the end")}
    </p>
  );
}
