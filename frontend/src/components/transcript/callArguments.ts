// The server indents by two and escapes every line break in a string, so only a top-level name starts a line like this.
const NAME = /^ {2}("(?:[^"\\]|\\.)*"): /m;

/** Arguments by name. A string is as the tool gets it. The rest stays JSON, as parsing would round long numbers. */
export function argumentsOf(json: string): Record<string, string> {
  const [, ...parts] = json.replace(/\n}$/, "").split(NAME);
  const entries: [string, string][] = [];
  for (let index = 0; index < parts.length; index += 2) {
    const [name = "", rest = ""] = parts.slice(index, index + 2);
    const value = rest.replace(/,\n$/, "");
    entries.push([JSON.parse(name), value.startsWith('"') ? JSON.parse(value) : value.replaceAll("\n  ", "\n")]);
  }
  return Object.fromEntries(entries);
}

const LONGEST_GIST = 200;

/** Enough of the arguments to tell one call from another, on one line. */
export function gistOf(json: string): string {
  return Object.entries(argumentsOf(json))
    .map(([name, value]) => `${name}: ${value}`)
    .join(", ")
    .slice(0, LONGEST_GIST)
    .replace(/[ \n]+/g, " ");
}
