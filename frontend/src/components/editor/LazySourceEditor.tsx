import { lazy, Suspense } from "react";
import { Loading } from "@/components/feedback/Loading";
import type { Subject } from "./useEditing";

const SourceEditor = lazy(() => import("./SourceEditor"));

/** The editor, whose libraries load on first use. */
export function LazySourceEditor(subject: Subject) {
  return (
    <Suspense fallback={<Loading />}>
      <SourceEditor {...subject} />
    </Suspense>
  );
}
