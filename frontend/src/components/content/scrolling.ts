/** The `tabIndex` of a box of limited height, which the keyboard must reach if its text may be long enough to scroll. */
export function tabIndexFor(text: string): 0 | undefined {
  return text.length > 160 || text.split("\n").length > 8 ? 0 : undefined;
}
