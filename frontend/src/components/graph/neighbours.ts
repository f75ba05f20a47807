import type { Layout } from "./layout";

const ARROWS = new Map([
  ["ArrowUp", { x: 0, y: -1 }],
  ["ArrowDown", { x: 0, y: 1 }],
  ["ArrowLeft", { x: -1, y: 0 }],
  ["ArrowRight", { x: 1, y: 0 }],
]);

/** The step that an arrow key leads to: the nearest that way, and rather one in line than one aside. */
export function neighbourOf(steps: Layout["steps"], id: string, key: string): string | undefined {
  const arrow = ARROWS.get(key);
  const here = steps.find((step) => step.id === id);
  if (!arrow || !here) return undefined;

  return steps
    .map(({ id, x, y }) => ({
      id,
      ahead: (x - here.x) * arrow.x + (y - here.y) * arrow.y,
      aside: Math.abs((x - here.x) * arrow.y + (y - here.y) * arrow.x),
    }))
    .filter(({ ahead }) => ahead > 1)
    .toSorted((a, b) =>
      arrow.y ? a.ahead - b.ahead || a.aside - b.aside : a.ahead + 3 * a.aside - b.ahead - 3 * b.aside,
    )
    .at(0)?.id;
}
