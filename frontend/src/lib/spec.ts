/** The API gives a definition's `spec` as free-form JSON. These read the few fields that the console shows. */
type Spec = Record<string, unknown>;

export function descriptionOf(spec: Spec): string {
  return typeof spec.description === "string" ? spec.description : "";
}

/** An agent's model, or the program that its command starts. */
export function answererOf(spec: Spec): string {
  return String([spec.model ?? spec.command].flat()[0] ?? "");
}

/** The name of the event that a wait_event step waits for. */
export function eventNameOf(spec: Spec, id: string): string {
  return String(stepOf(spec, id)?.name ?? id);
}

function stepOf(spec: Spec, id: string): Spec | undefined {
  const steps: Spec[] = Array.isArray(spec.steps) ? spec.steps : [];
  return steps.find((step) => step.id === id);
}
