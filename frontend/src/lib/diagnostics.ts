import type { Diagnostic } from "@/api/types";

/** The first error among them, with its place, for where there is room for only one. */
export function firstError(diagnostics: Diagnostic[]): string | undefined {
  const first = diagnostics.find(({ severity }) => severity === "error");
  return first && `Line ${first.line}${first.file && ` of ${first.file}`}: ${first.message}`;
}
