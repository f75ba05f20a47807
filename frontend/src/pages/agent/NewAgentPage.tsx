import { useAgentChoices } from "@/api/agents";
import { Loaded } from "@/components/feedback/Loaded";
import { Gallery, Shelf, TemplateCard } from "@/components/gallery/Gallery";
import { PageHeader } from "@/components/layout/PageHeader";
import { useUrlState } from "@/lib/useUrlState";
import { useWorkspace } from "@/workspace";
import { AgentEditor } from "./AgentEditor";
import { NoProvider } from "./NoProvider";
import { templatesFor } from "./templates";

export function NewAgentPage() {
  const [{ from, name }] = useUrlState<"from" | "name">();
  return (
    <>
      <PageHeader title="New agent" parent={{ label: "Agents", to: useWorkspace().paths.agents }} />
      <Loaded query={useAgentChoices()}>
        {({ providers }) => {
          const templates = templatesFor(providers, name);
          const template = templates.find((each) => each.name === from);
          return template ? (
            <AgentEditor key={template.name} collection="agents" template={template} />
          ) : (
            <Gallery>
              <Shelf title={`What answers ${name ? `the prompts of ${name}` : "its prompts"}?`}>
                {templates.map((each) => (
                  <TemplateCard key={each.name} template={each} title={each.title} icon={each.icon} />
                ))}
                <NoProvider />
              </Shelf>
            </Gallery>
          );
        }}
      </Loaded>
    </>
  );
}
