import { type ComponentProps, lazy, Suspense } from "react";
import { Loading } from "@/components/feedback/Loading";

const CodeEditor = lazy(() => import("./CodeEditor"));

/** The YAML view, whose libraries load on first use. */
export function LazyCodeEditor(props: ComponentProps<typeof CodeEditor>) {
  return (
    <Suspense fallback={<Loading />}>
      <CodeEditor {...props} />
    </Suspense>
  );
}
