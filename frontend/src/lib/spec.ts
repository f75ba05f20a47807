/** The API gives a definition's `spec` as free-form JSON. These read the few fields that the console shows. */
type Spec = Record<string, unknown>;

export function descriptionOf(spec: Spec): string {
  return typeof spec.description === "string" ? spec.description : "";
}

/** An agent's command on one line. */
export function commandOf(spec: Spec): string {
  return [spec.command ?? []].flat().join(" ");
}

/** The name of the event that a wait_event step waits for. */
export function eventNameOf(spec: Spec, id: string): string {
  const steps: Spec[] = Array.isArray(spec.steps) ? spec.steps : [];
  return String(steps.find((step) => step.id === id)?.name ?? id);
}
