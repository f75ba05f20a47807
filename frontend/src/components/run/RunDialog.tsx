import { useFocusReturn } from "@mantine/hooks";
import { lazy, Suspense } from "react";
import type { Execution } from "@/api/types";
import { useUrlState } from "@/lib/useUrlState";

// With the dialog itself, which the list of flows would otherwise load at first.
const RunForm = lazy(() => import("./RunForm"));

/** The Run form of the flow that `?run=` names. It `waits` while another dialog comes first. */
export function RunDialog({ earlier, waits }: { earlier?: Execution["spec"]; waits?: boolean }) {
  const [{ run }, setUrl] = useUrlState<"run">();
  const name = waits ? undefined : run;
  useFocusReturn({ opened: Boolean(name) });
  return <Suspense>{name && <RunForm name={name} earlier={earlier} onClose={() => setUrl({ run: null })} />}</Suspense>;
}
