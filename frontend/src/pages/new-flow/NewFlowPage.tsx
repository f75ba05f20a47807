import { useExamples } from "@/api/definitions";
import { Loaded } from "@/components/feedback/Loaded";
import { PageHeader } from "@/components/layout/PageHeader";
import { useUrlState } from "@/lib/useUrlState";
import { FlowEditor } from "@/pages/flow/FlowEditor";
import { useWorkspace } from "@/workspace";
import { TemplateGallery } from "./TemplateGallery";
import { BLANK, importedTemplate, TOML_STARTER } from "./templates";

export function NewFlowPage() {
  const { paths } = useWorkspace();
  const [{ from }] = useUrlState<"from">();
  return (
    <>
      <PageHeader title="New flow" parent={{ label: "Flows", to: paths.flows }} />
      <Loaded query={useExamples()}>
        {(examples) => {
          const template =
            [BLANK, TOML_STARTER, ...examples].find(({ name }) => name === from) ?? importedTemplate(from);
          return template ? (
            <FlowEditor key={template.name} collection="flows" template={template} />
          ) : (
            <TemplateGallery examples={examples} />
          );
        }}
      </Loaded>
    </>
  );
}
