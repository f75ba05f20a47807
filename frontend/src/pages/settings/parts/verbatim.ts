/** For a field whose text no browser should correct, remember or send to a spelling checker. */
export const VERBATIM = { autoCapitalize: "none", autoComplete: "off", spellCheck: false, withAsterisk: false };
