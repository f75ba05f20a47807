export type Unit = { label: string; size: number };

export const PLAIN: Unit = { label: "", size: 1 };

const UNITS = {
  duration: [
    { label: "seconds", size: 1 },
    { label: "minutes", size: 60 },
    { label: "hours", size: 3600 },
    { label: "days", size: 86400 },
  ],
  bytes: [
    { label: "bytes", size: 1 },
    { label: "KiB", size: 2 ** 10 },
    { label: "MiB", size: 2 ** 20 },
    { label: "GiB", size: 2 ** 30 },
  ],
};

/** What people most often mean when they fill in an empty field. */
const USUAL = { duration: "minutes", bytes: "MiB" };

type Measure = keyof typeof UNITS | null;

export function unitsOf(measure: Measure): Unit[] {
  return measure ? UNITS[measure] : [];
}

/** The largest unit in which the value is whole. */
export function unitFor(measure: Measure, value: unknown): Unit {
  const fits = ({ label, size }: Unit) => {
    if (typeof value !== "number") return measure !== null && label === USUAL[measure];
    return size === 1 || (value > 0 && value % size === 0);
  };
  return unitsOf(measure).findLast(fits) ?? PLAIN;
}

/** A number that the language refuses, such as the 0 on the way to 0.5, comes back as the text that was written. */
export function asAmount(value: unknown): unknown {
  return typeof value === "string" && /^-?\d+(\.\d+)?(e[-+]\d+)?$/.test(value) ? Number(value) : (value ?? null);
}

/** What is no number stays text, for the server to say what is wrong with it. */
export function amountOf(text: string, { size }: Unit): number | string | null {
  if (text.trim() === "") return null;
  // Many phones offer only a comma for the point. Before three digits it could mark thousands.
  const pointed = text.replace(/,(?=\d{0,2}\s*$)/, ".");
  if (!/^\s*-?(\d+\.?\d*|\.\d+)\s*$/.test(pointed)) return text;
  return size === 1 ? Number(pointed) : Math.round(Number(pointed) * size);
}
