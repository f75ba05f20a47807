import { useVirtualizer } from "@tanstack/react-virtual";
import { type UIEvent, useEffect, useLayoutEffect, useRef } from "react";
import { LogLine } from "./LogLine";
import type { Line } from "./lines";
import classes from "./log.module.css";

const LINE_HEIGHT = 19;

type Props = {
  lines: Line[];
  /** The number of the first line, if it is known. */
  firstNumber: number | undefined;
  search: string;
  /** The index of the line to bring into view and mark. */
  found: number | undefined;
  /** When this changes, that line is brought into view again. */
  visit: number | undefined;
  following: boolean;
  onFollowingChange: (following: boolean) => void;
};

export function LogLines({ lines, firstNumber, search, found, visit, following, onFollowingChange }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_HEIGHT,
    overscan: 20,
    paddingStart: 8,
    paddingEnd: 8,
  });
  const height = virtualizer.getTotalSize();

  useLayoutEffect(() => {
    if (following) scroller.current?.scrollTo({ top: height });
  }, [following, height]);

  useEffect(() => {
    if (found !== undefined && visit !== undefined) virtualizer.scrollToIndex(found, { align: "center" });
  }, [found, visit, virtualizer]);

  function stopFollowingOnScrollUp({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: UIEvent) {
    const atEnd = scrollHeight - scrollTop - clientHeight < LINE_HEIGHT;
    if (scrollTop < lastTop.current && !atEnd) onFollowingChange(false);
    lastTop.current = scrollTop;
  }

  return (
    <div
      ref={scroller}
      className={classes.lines}
      role="log"
      aria-live="off"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      onScroll={stopFollowingOnScrollUp}
    >
      <div style={{ height }}>
        {virtualizer.getVirtualItems().map(({ key, index, start }) => (
          <div
            key={key}
            ref={virtualizer.measureElement}
            className={classes.line}
            style={{ top: start }}
            data-index={index}
            data-number={firstNumber && firstNumber + index}
            data-found={index === found || undefined}
          >
            {lines[index] && <LogLine line={lines[index]} search={search} />}
          </div>
        ))}
      </div>
    </div>
  );
}
