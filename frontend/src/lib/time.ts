const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const UNITS = [
  ["d", DAY],
  ["h", HOUR],
  ["m", MINUTE],
  ["s", SECOND],
] as const;

const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

/** A length of time in its two largest units, such as "3m 20s". */
export function formatDuration(ms: number): string {
  const index = UNITS.findIndex(([, size]) => ms >= size);
  const [major, minor] = [UNITS[index], UNITS[index + 1]];
  if (!major) return `${Math.max(0, Math.floor(ms))}ms`;

  const whole = `${Math.floor(ms / major[1])}${major[0]}`;
  const rest = minor ? Math.floor((ms % major[1]) / minor[1]) : 0;
  return minor && rest > 0 ? `${whole} ${rest}${minor[0]}` : whole;
}

export function formatAgo(time: string, now: number): string {
  const ms = now - Date.parse(time);
  const unit = UNITS.find(([, size]) => ms >= size);
  return unit && ms >= MINUTE ? `${Math.floor(ms / unit[1])}${unit[0]} ago` : "just now";
}

export function formatLeft(deadline: string, now: number): string {
  const ms = Date.parse(deadline) - now;
  if (ms < SECOND) return "due now";
  // Seconds that tick away distract, until they matter. So do the hours of a far day.
  const grain = ms < 5 * MINUTE ? SECOND : ms < 7 * DAY ? MINUTE : DAY;
  return `${formatDuration(ms - (ms % grain))} left`;
}

export function formatExact(time: string): string {
  return exact.format(new Date(time));
}

/** The local calendar day, `days` from the given moment, as a date field writes it. */
export function localDay(moment: Date, days = 0): string {
  return new Date(Date.UTC(moment.getFullYear(), moment.getMonth(), moment.getDate() + days))
    .toISOString()
    .slice(0, 10);
}

/** The moment at which a local calendar day begins, `days` later; undefined if `day` is not one. */
export function startOfDay(day: string, days = 0): string | undefined {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + days);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}
