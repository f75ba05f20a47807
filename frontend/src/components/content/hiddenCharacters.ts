// Controls, direction marks, fillers and odd spaces. A space, a tab and a line's end show for what they are.
const HIDDEN = String.raw`(?![ \t\n]|\r\n)[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]`;
const ANY_HIDDEN = new RegExp(HIDDEN, "v");
// The joiners and selectors inside an emoji are part of its picture.
const EMOJI_OR_HIDDEN = new RegExp(String.raw`(?=\P{ASCII}|.\uFE0F)\p{RGI_Emoji}|((${HIDDEN})\2*)`, "gv");

export type Stretch = { text: string; hidden: boolean };

/** Splits text around the characters that a reader would not see, and spells each run of those as its code point. */
export function splitHidden(text: string): Stretch[] {
  if (!ANY_HIDDEN.test(text)) return [{ text, hidden: false }];

  const stretches: Stretch[] = [];
  let start = 0;
  for (const { 1: run, 2: character, index } of text.matchAll(EMOJI_OR_HIDDEN)) {
    if (!run || !character) continue;
    stretches.push({ text: text.slice(start, index), hidden: false });
    stretches.push({ text: spell(character, run.length / character.length), hidden: true });
    start = index + run.length;
  }
  stretches.push({ text: text.slice(start), hidden: false });
  return stretches.filter((stretch) => stretch.text);
}

function spell(character: string, times: number): string {
  const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  return times > 1 ? `U+${code}×${times}` : `U+${code}`;
}
