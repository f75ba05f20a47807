import { useWindowEvent } from "@mantine/hooks";
import { useState } from "react";

/**
 * The jump dialog is a large part of the shell, so it is left out of the first load. It is fetched as soon as Ctrl or
 * ⌘ goes down, which is before the K. React's `lazy` would take the page down if the server were away just then.
 */
export function useJumpDialog() {
  const [module, setModule] = useState<typeof import("./JumpDialog")>();
  const fetchDialog = () => void import("./JumpDialog").then(setModule, console.warn);
  useWindowEvent("keydown", ({ ctrlKey, metaKey }) => (ctrlKey || metaKey) && fetchDialog());
  return { JumpDialog: module?.JumpDialog, fetchDialog };
}
