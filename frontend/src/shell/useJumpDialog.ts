import { useTimeout, useWindowEvent } from "@mantine/hooks";
import { useState } from "react";

const SETTLED_MS = 3000;

/**
 * The jump dialog is a large part of the shell, so it is left out of the first load. It is fetched once the page has
 * settled, or as soon as Ctrl or ⌘ goes down: keys that are typed before it arrives go to the page behind.
 * React's `lazy` would take the page down if the server were away just then.
 */
export function useJumpDialog() {
  const [module, setModule] = useState<typeof import("./JumpDialog")>();
  const fetchDialog = () => void import("./JumpDialog").then(setModule, console.warn);
  useTimeout(fetchDialog, SETTLED_MS, { autoInvoke: true });
  useWindowEvent("keydown", ({ ctrlKey, metaKey }) => (ctrlKey || metaKey) && fetchDialog());
  return { JumpDialog: module?.JumpDialog, fetchDialog };
}
