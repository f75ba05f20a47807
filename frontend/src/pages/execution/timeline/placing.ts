import type { CSSProperties } from "react";

/** The style that puts an element on the axis, between two places from 0 to 1. */
export function between(left: number, right?: number): CSSProperties {
  return { left: `${100 * left}%`, width: right === undefined ? undefined : `${100 * (right - left)}%` };
}
