import { useMemo, useState } from "react";
import type { Line } from "./lines";

export function useLogSearch(lines: Line[]) {
  const [text, setText] = useState("");
  const [current, setCurrent] = useState(0);

  const matches = useMemo(() => {
    const wanted = text.toLowerCase();
    return wanted ? lines.flatMap((line, index) => (line.text.toLowerCase().includes(wanted) ? [index] : [])) : [];
  }, [lines, text]);

  return {
    text,
    found: matches[current],
    position: matches.length > 0 ? `${current + 1} of ${matches.length}` : "No match",
    find(next: string) {
      setText(next);
      setCurrent(0);
    },
    move: (by: 1 | -1) => setCurrent((current + by + matches.length) % Math.max(1, matches.length)),
  };
}
