import type { Phase } from "./bars";

/** A stretch of time, and the part of the axis that it takes, from 0 at the left to 1 at the right. */
export type Piece = { from: number; to: number; left: number; right: number; compressed: boolean };

type Span = { from: number; to: number };
type Activity = Span & { phase: Phase };
type Stretch = Span & { isWork: boolean };

// A wait shorter than this is never compressed, however little work there is beside it.
const SHORTEST_CAP_MS = 300;
// What a child execution does is not known here. After this long with no activity, it is taken to be waiting.
const LONGEST_CHILD_WORK_MS = 60_000;
// How much wider a compressed wait is for being ten times as long.
const GROWTH = 0.25;

/**
 * Lays the time from `start` to `end` along an axis. While a program runs, time is to scale. A long stretch in which
 * none does is compressed, but still grows with its logarithm, so that a day looks longer than a minute.
 */
export function layOutAxis(activities: Activity[], start: number, end: number): Piece[] {
  const stretches = stretchesOf(activities, start, end);
  const workMs = sum(stretches.filter(({ isWork }) => isWork).map(lengthOf));
  const waits = stretches.filter((each) => !each.isWork && lengthOf(each) > SHORTEST_CAP_MS);
  // However many waits there are, together they take about as much room as the work, at most.
  const cap = Math.max(SHORTEST_CAP_MS, workMs / (waits.length + 3));

  const weighed = stretches.map(({ from, to, isWork }) => {
    const compressed = !isWork && to - from > cap;
    return {
      from,
      to,
      compressed,
      weight: compressed ? cap * (1 + GROWTH * Math.log10((to - from) / cap)) : to - from,
    };
  });
  const total = sum(weighed.map(({ weight }) => weight));

  const pieces: Piece[] = [];
  for (const { from, to, compressed, weight } of weighed) {
    const last = pieces.at(-1);
    const left = last?.right ?? 0;
    const right = left + weight / total;
    if (last && !last.compressed && !compressed) Object.assign(last, { to, right });
    else pieces.push({ from, to, left, right, compressed });
  }
  return pieces;
}

/** Where a moment lies on the axis. One beyond either end lies at that end. */
export function placeOf(axis: Piece[], time: number): number {
  const piece = axis.find(({ to }) => time <= to);
  if (!piece) return 1;
  return piece.left + ((piece.right - piece.left) * Math.max(0, time - piece.from)) / lengthOf(piece);
}

/** Cuts the time at every moment at which something begins or ends. */
function stretchesOf(activities: Activity[], start: number, end: number): Stretch[] {
  const within = (time: number) => Math.min(Math.max(time, start), end);
  const changes = [
    { at: start, phase: undefined, by: 0 },
    { at: end, phase: undefined, by: 0 },
    ...activities.flatMap(({ from, to, phase }) => [
      { at: within(from), phase, by: 1 },
      { at: within(to), phase, by: -1 },
    ]),
  ].sort((a, b) => a.at - b.at);

  const underWay = { running: 0, child: 0 };
  return changes.flatMap(({ at: from, phase, by }, index) => {
    if (phase === "running" || phase === "child") underWay[phase] += by;
    const to = changes[index + 1]?.at ?? from;
    const isWork = underWay.running > 0 || (underWay.child > 0 && to - from <= LONGEST_CHILD_WORK_MS);
    return to > from ? [{ from, to, isWork }] : [];
  });
}

const lengthOf = ({ from, to }: Span) => to - from;
const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
