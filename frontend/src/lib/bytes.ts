const UNITS = ["B", "kB", "MB", "GB", "TB"];

export function formatBytes(bytes: number): string {
  // Rounded first, so that 999,999 is 1 MB and not 1000 kB.
  const rounded = Number(bytes.toPrecision(3));
  const power = Math.max(
    0,
    UNITS.findLastIndex((_, index) => rounded >= 1000 ** index),
  );
  return `${Number((rounded / 1000 ** power).toPrecision(3))} ${UNITS[power]}`;
}
