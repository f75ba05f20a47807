import { useAgentChoices } from "@/api/agents";
import { Loaded } from "@/components/feedback/Loaded";
import { Gallery, TemplateCard } from "@/components/gallery/Gallery";
import { PageHeader } from "@/components/layout/PageHeader";
import { useUrlState } from "@/lib/useUrlState";
import { useWorkspace } from "@/workspace";
import { AgentEditor } from "./AgentEditor";
import { NoProvider } from "./NoProvider";
import { templatesFor } from "./templates";

export function NewAgentPage() {
  const [{ from }] = useUrlState<"from">();
  return (
    <>
      <PageHeader title="New agent" parent={{ label: "Agents", to: useWorkspace().paths.agents }} />
      <Loaded query={useAgentChoices()}>
        {({ providers }) => {
          const templates = templatesFor(providers);
          const template = templates.find(({ name }) => name === from);
          return template ? (
            <AgentEditor key={template.name} collection="agents" template={template} />
          ) : (
            <Gallery title="What answers its prompts?">
              {templates.map((each) => (
                <TemplateCard key={each.name} template={each} title={each.title} icon={each.icon} />
              ))}
              <NoProvider />
            </Gallery>
          );
        }}
      </Loaded>
    </>
  );
}
