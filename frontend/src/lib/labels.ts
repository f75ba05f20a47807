/** A label as the server takes it. Lists show one as `team: payments`, so people type that too. */
export function labelPair(typed: string): string {
  return typed.includes("=") ? typed : typed.replace(/\s*:\s*/, "=");
}
