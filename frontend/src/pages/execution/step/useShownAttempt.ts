import { useState } from "react";
import type { GraphNode, Step } from "@/api/types";
import { useUrlState } from "@/lib/useUrlState";

/**
 * The attempt that a step's panel shows: the one that the address names, or else the latest, moving on with new ones.
 * An approval does not move on, since a new round's buttons must not come under the pointer.
 */
export function useShownAttempt(node: GraphNode, { attempts }: Step) {
  const [url, setUrl] = useUrlState<"attempt">();
  const latest = attempts.at(-1);
  const [firstSeen, setFirstSeen] = useState(latest?.n);
  if (latest && !firstSeen) setFirstSeen(latest.n);

  const usual = node.kind === "approval" ? firstSeen : latest?.n;
  return {
    attempt: attempts.find(({ n }) => String(n) === url.attempt) ?? attempts.find(({ n }) => n === usual),
    show: (n: number) => setUrl({ attempt: n === usual ? null : String(n) }),
  };
}
