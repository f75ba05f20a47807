import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";
import { useLogMatch } from "@/api/logs";
import type { AttemptId } from "@/api/types";
import { formatCount } from "@/lib/plural";

const TYPING_MS = 200;

export function useLogSearch(attempt: AttemptId, live: boolean) {
  const [text, setText] = useState("");
  const [{ index, moves }, setCursor] = useState({ index: 0, moves: 0 });
  const [asked] = useDebouncedValue(text, TYPING_MS);
  const { total, match, isSettled, error } = useLogMatch(attempt, asked === text ? text : "", index, live);

  function position() {
    if (error) return "The search failed";
    if (!isSettled) return "Searching…";
    return total > 0 ? `${formatCount(index + 1)} of ${formatCount(total)}` : "No match";
  }

  return {
    text,
    /** `visit` is new each time that the person asks for a match, even for the same one again. */
    match: match && { ...match, visit: moves },
    position: position(),
    find(next: string) {
      setText(next);
      setCursor({ index: 0, moves: moves + 1 });
    },
    move: (by: 1 | -1) => setCursor({ index: (index + by + total) % Math.max(1, total), moves: moves + 1 }),
  };
}
