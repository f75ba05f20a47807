import { type ComponentProps, lazy, Suspense } from "react";
import { Loading } from "@/components/feedback/Loading";

const YamlEditor = lazy(() => import("./YamlEditor"));

/** The YAML view, whose libraries load on first use. */
export function LazyCodeEditor(props: ComponentProps<typeof YamlEditor>) {
  return (
    <Suspense fallback={<Loading />}>
      <YamlEditor {...props} />
    </Suspense>
  );
}
