import { useProviders } from "@/api/providers";
import { NamedList } from "../parts/NamedList";
import { ProviderForm } from "./ProviderForm";
import { ProviderRow } from "./ProviderRow";

export function ProvidersTab() {
  const about = (
    <>
      Where models are reached. An agent names one as <code>provider/model</code>, and its key stays with the server: no
      editor, step or transcript gets it.
    </>
  );
  return (
    <NamedList
      title="Providers"
      about={about}
      listing={useProviders()}
      advice="Add OpenAI, Anthropic or a model server of your own."
      adding={{ noun: "provider", Form: ProviderForm }}
    >
      {(provider) => <ProviderRow provider={provider} />}
    </NamedList>
  );
}
