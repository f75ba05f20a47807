import { useState } from "react";
import { useLocation, useNavigate } from "react-router";

/** The query string as state. An update changes only the names that it gives; an empty value removes its name. */
export function useUrlState<Name extends string>() {
  const location = useLocation();
  const navigate = useNavigate();
  // The router follows a moment later, which is too late for a field that is being typed in.
  const [ahead, setAhead] = useState<{ of: typeof location; search: string }>();
  const search = ahead?.of === location ? ahead.search : location.search;

  function update(changes: Partial<Record<Name, string | null>>) {
    const params = new URLSearchParams(search);
    for (const [name, value] of Object.entries<string | null | undefined>(changes)) {
      if (value) params.set(name, value);
      else params.delete(name);
    }
    const next = params.toString();
    setAhead({ of: location, search: next });
    void navigate({ pathname: location.pathname, search: next }, { replace: true, flushSync: true });
  }

  return [Object.fromEntries(new URLSearchParams(search)) as Partial<Record<Name, string>>, update] as const;
}
