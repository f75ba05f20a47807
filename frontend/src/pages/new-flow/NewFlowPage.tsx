import { useExamples } from "@/api/definitions";
import { LazySourceEditor } from "@/components/editor/LazySourceEditor";
import { Loaded } from "@/components/feedback/Loaded";
import { PageHeader } from "@/components/layout/PageHeader";
import { useUrlState } from "@/lib/useUrlState";
import { useWorkspace } from "@/workspace";
import blank from "./blank.yaml?raw";
import { TemplateGallery } from "./TemplateGallery";

const BLANK = { name: "blank", description: "One step to build on.", source: blank };

export function NewFlowPage() {
  const { paths } = useWorkspace();
  const [{ from }] = useUrlState<"from">();
  return (
    <>
      <PageHeader title="New flow" parent={{ label: "Flows", to: paths.flows }} />
      <Loaded query={useExamples()}>
        {(examples) => {
          const template = [BLANK, ...examples].find(({ name }) => name === from);
          return template ? (
            <LazySourceEditor key={template.name} collection="flows" template={template} />
          ) : (
            <TemplateGallery blank={BLANK} examples={examples} />
          );
        }}
      </Loaded>
    </>
  );
}
