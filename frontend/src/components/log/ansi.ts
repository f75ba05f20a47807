export type Pen = {
  color?: string;
  background?: string;
  bold?: boolean;
  dim?: boolean;
  italic?: boolean;
  underline?: boolean;
};
export type Run = { text: string; pen: Pen };

// A control sequence (colour, cursor movement), an operating system command (title, link), or a short escape.
// biome-ignore lint/suspicious/noControlCharactersInRegex: these characters are what it looks for
const ESCAPE = /\x1b(?:\[([0-?]*)[ -/]*([@-~]|$)|\][^\x07\x1b]*(?:\x07|\x1b\\)?|[ -/]*[0-~]?)/g;

// Chosen to be legible on the log's dark background.
const BASIC = ["#6e7383", "#f6787c", "#5fd38d", "#e8c05c", "#6cb1fb", "#cf9bf7", "#56cfd8", "#d5d7df"];
const BRIGHT = ["#9296a5", "#ffa0a3", "#86e6ab", "#f5d988", "#98c9ff", "#e0bbff", "#86e3ea", "#ffffff"];

const SWITCHES: Record<number, Pen> = {
  1: { bold: true },
  2: { dim: true },
  3: { italic: true },
  4: { underline: true },
  22: { bold: false, dim: false },
  23: { italic: false },
  24: { underline: false },
  39: { color: undefined },
  49: { background: undefined },
};

/** Splits a line into runs of one style, starting with `pen`, and gives the pen that the next line starts with. */
export function parseAnsi(line: string, pen: Pen): { runs: Run[]; pen: Pen } {
  const runs: Run[] = [];
  let start = 0;
  for (const match of line.matchAll(ESCAPE)) {
    runs.push({ text: line.slice(start, match.index), pen });
    if (match[2] === "m") pen = applyCodes(pen, (match[1] ?? "").split(";").map(Number));
    start = match.index + match[0].length;
  }
  runs.push({ text: line.slice(start), pen });
  return { runs: runs.filter((run) => run.text), pen };
}

function applyCodes(pen: Pen, codes: number[]): Pen {
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    if (code === 0) pen = {};
    else if (code === 38) pen = { ...pen, color: takeColor(codes) };
    else if (code === 48) pen = { ...pen, background: takeColor(codes) };
    else pen = { ...pen, ...(SWITCHES[code] ?? namedColor(code)) };
  }
  return pen;
}

function namedColor(code: number): Pen {
  const color = BASIC[code - 30] ?? BRIGHT[code - 90];
  const background = BASIC[code - 40] ?? BRIGHT[code - 100];
  return { ...(color && { color }), ...(background && { background }) };
}

/** Takes a colour's arguments off `codes`: 2 with red, green and blue, or 5 with an index into the 256 colours. */
function takeColor(codes: number[]): string | undefined {
  if (codes.shift() === 2) return `rgb(${codes.splice(0, 3).join(" ")})`;

  const index = codes.shift() ?? 0;
  if (index < 16) return BASIC[index] ?? BRIGHT[index - 8];
  if (index >= 232)
    return `rgb(${Array(3)
      .fill(8 + 10 * (index - 232))
      .join(" ")})`;
  const levels = [36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6);
  return `rgb(${levels.map((level) => (level === 0 ? 0 : 55 + 40 * level)).join(" ")})`;
}
