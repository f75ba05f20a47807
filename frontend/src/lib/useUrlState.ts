import { useSearchParams } from "react-router";

/** The query string as state. An update changes only the names that it gives; an empty value removes its name. */
export function useUrlState<Name extends string>() {
  const [params, setParams] = useSearchParams();

  function update(changes: Partial<Record<Name, string | null>>) {
    // The address bar is ahead of `params` while the last update is still rendering.
    const next = new URLSearchParams(window.location.search);
    for (const [name, value] of Object.entries<string | null | undefined>(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setParams(next, { replace: true, flushSync: true });
  }

  return [Object.fromEntries(params) as Partial<Record<Name, string>>, update] as const;
}
