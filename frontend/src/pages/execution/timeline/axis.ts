/** A stretch of time, and the part of the axis that it takes, from 0 at the left to 1 at the right. */
export type Piece = { from: number; to: number; left: number; right: number; compressed: boolean };

type Activity = { from: number; to: number; isWork: boolean };

// A wait shorter than this is never compressed, however little work there is beside it.
const SHORTEST_CAP_MS = 300;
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
function stretchesOf(activities: Activity[], start: number, end: number): Activity[] {
  const workStarting = new Map<number, number>([
    [start, 0],
    [end, 0],
  ]);
  function note(time: number, change: number) {
    const moment = Math.min(Math.max(time, start), end);
    workStarting.set(moment, (workStarting.get(moment) ?? 0) + change);
  }
  for (const { from, to, isWork } of activities) {
    note(from, isWork ? 1 : 0);
    note(to, isWork ? -1 : 0);
  }

  const moments = [...workStarting].sort(([a], [b]) => a - b);
  let running = 0;
  return moments.flatMap(([from, change], index) => {
    running += change;
    const to = moments[index + 1]?.[0];
    return to === undefined ? [] : [{ from, to, isWork: running > 0 }];
  });
}

const lengthOf = ({ from, to }: { from: number; to: number }) => to - from;
const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
