/** Steps as elements of the page. */

export type ScreenPoint = { x: number; y: number };

export function focusStep(id: string) {
  // The camera follows the focus; the browser's own scrolling would shift the canvas under it.
  document.querySelector<HTMLElement>(`[data-step="${CSS.escape(id)}"]`)?.focus({ preventScroll: true });
}

export function stepUnder(target: EventTarget): string | undefined {
  return (target as Element).closest<HTMLElement>("[data-step]")?.dataset.step;
}

export function pointBelow(element: Element): ScreenPoint {
  const { left, width, bottom } = element.getBoundingClientRect();
  return { x: left + width / 2, y: bottom };
}
