/** For a field whose text no browser should correct, remember or send to a spelling checker. */
export const VERBATIM = { autoCapitalize: "none", autoComplete: "off", spellCheck: false, withAsterisk: false };

/** The same, for a command, a key or a token. */
export const CODE = {
  ...VERBATIM,
  styles: { input: { fontFamily: "var(--mantine-font-family-monospace)", fontVariantLigatures: "none" } },
};
