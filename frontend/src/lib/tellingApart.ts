import type { Approval } from "@/api/types";

type Request = Pick<Approval, "flow" | "step" | "target" | "glance" | "labels">;

const MOST_SHOWN = 3;

/** Whether two requests come from the same step, or both from outside with the same kinds of details. */
export function areSimilar(one: Request, other: Request): boolean {
  const origin = ({ flow, step, glance }: Request) => (flow ? [flow, step] : ["", ...Object.keys(glance)]).join("\n");
  return origin(one) === origin(other);
}

/**
 * The values in which a request, or an execution, differs from similar ones in the list, less those that its question states.
 * A search may have left it with no similar one, and then any value may be the one that matters.
 */
export function tellingApart(request: Request, listed: Request[], isSearch = false): [string, string][] {
  const valuesOf = ({ glance, labels }: Request) => ({ ...labels, ...glance });
  const similar = listed.filter((other) => areSimilar(request, other));
  const isStated = (value: string) =>
    request.target.slice(0, 80).includes(value) &&
    !similar.some((other) => other !== request && other.target === request.target);
  const others: Record<string, string>[] =
    isSearch && similar.every((other) => other === request) ? [{}] : similar.map(valuesOf);
  return Object.entries(valuesOf(request))
    .filter(([name, value]) => others.some((other) => other[name] !== value) && !isStated(value))
    .slice(0, MOST_SHOWN);
}
