import type { Piece } from "./axis";

/** A mark on the axis, `offset` milliseconds after the time `since`, at which time is to scale again. */
export type Tick = { place: number; since: number; offset: number };

const SECONDS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30];
const MINUTES = [1, 2, 5, 10, 15, 30, 60, 120, 360, 720, 1440, 10080];
const STEPS_MS = [...SECONDS.map((each) => each * 1000), ...MINUTES.map((each) => each * 60_000)];

/** Marks at round times in each piece that is to scale, with the fraction `room` of the axis free after each. */
export function ticksOf(axis: Piece[], room: number): Tick[] {
  return axis.flatMap(({ from, to, left, right, compressed }) => {
    if (compressed) return [];
    const scale = (right - left) / (to - from);
    const step = STEPS_MS.find((ms) => ms * scale >= room) ?? to - from;
    const count = Math.floor((right - left - room) / (step * scale)) + 1;
    return Array.from({ length: count }, (_, n) => ({ place: left + n * step * scale, since: from, offset: n * step }));
  });
}
