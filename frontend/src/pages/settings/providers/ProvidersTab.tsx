import { useProviders } from "@/api/providers";
import { AddButton } from "../parts/AddButton";
import { CardList } from "../parts/CardList";
import { Panel } from "../parts/Panel";
import { ProviderForm } from "./ProviderForm";
import { ProviderRow } from "./ProviderRow";

export function ProvidersTab() {
  const providers = useProviders();
  const about = (
    <>
      Where models are reached. An agent names one as <code>provider/model</code>, and its key stays with the server: no
      editor, step or transcript gets it.
    </>
  );
  const add = (
    <AddButton label="New provider">
      <ProviderForm taken={providers.data?.map(({ name }) => name)} />
    </AddButton>
  );
  return (
    <Panel title="Providers" about={about} action={add}>
      <CardList listing={providers} empty="There are none yet. Add OpenAI, Anthropic or a model server of your own.">
        {(all) => all.map((provider) => <ProviderRow key={provider.name} provider={provider} />)}
      </CardList>
    </Panel>
  );
}
