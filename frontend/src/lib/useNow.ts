import { useSyncExternalStore } from "react";

const listeners = new Set<() => void>();
let now = Date.now();

// One clock for the page, so that everything on it ticks together.
setInterval(() => {
  now = Date.now();
  for (const listener of listeners) listener();
}, 1000);

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Text or a boolean that depends on the time. The component renders again only when that changes. */
export function useNow<Shown extends string | boolean>(describe: (now: number) => Shown): Shown {
  return useSyncExternalStore(subscribe, () => describe(now));
}
