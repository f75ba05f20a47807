import { useState } from "react";

/** Whether `name` was among `taken` when the form opened. Saving adds it to them before the dialog has faded. */
export function useIsTaken(name: string, taken: string[] = []): boolean {
  const [takenAtFirst] = useState(taken);
  return takenAtFirst.includes(name);
}
