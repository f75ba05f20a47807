import { PasswordInput, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { useSetProvider } from "@/api/providers";
import type { Provider } from "@/api/types";
import { Notice } from "@/components/feedback/Notice";
import { NameField } from "@/components/fields/NameField";
import { OneOf } from "@/components/fields/Options";
import { VERBATIM } from "@/components/fields/verbatim";
import { ConnectionForm } from "../parts/ConnectionForm";
import { PricesField, pricesOf, rowsOf } from "./PricesField";
import { SERVICES, type Service, serviceOf } from "./services";

const OPTIONS = (Object.keys(SERVICES) as Service[]).map((value) => ({ value, label: value }));

const ADDRESS_FIELDS = {
  OpenAI: null,
  Anthropic: { description: "Only if you reach Anthropic through a gateway." },
  "Chat Completions": {
    description: "Of Ollama, vLLM, llama.cpp or any other server that speaks this protocol.",
    placeholder: "http://localhost:11434/v1",
    required: true,
  },
};

/** A change to the provider that it is `editing`, or a new one beside those whose names are `taken`. */
export function ProviderForm({ editing, taken }: { editing?: Provider; taken?: string[] }) {
  const [service, setService] = useState(editing ? serviceOf(editing) : "OpenAI");
  const [typedName, setName] = useInputState(editing?.name);
  const [address, setAddress] = useInputState(editing?.base_url ?? "");
  const [key, setKey] = useInputState("");
  const [prices, setPrices] = useState(rowsOf(editing?.prices ?? {}));

  const { kind, usualName } = SERVICES[service];
  const name = typedName ?? usualName;
  const addressField = ADDRESS_FIELDS[service];
  const base_url = (addressField && address.trim().replace(/\/+$/, "")) || null;
  const canKeepKey = editing?.has_key && editing.kind === kind && editing.base_url === base_url;
  const needsKey = !canKeepKey && service !== "Chat Completions" && !base_url;

  return (
    <ConnectionForm
      noun="provider"
      taken={taken}
      mutation={useSetProvider()}
      values={{ name, kind, base_url, api_key: canKeepKey && !key ? undefined : key, prices: pricesOf(prices) }}
    >
      <OneOf label="Service" options={OPTIONS} value={service} onChange={setService} />
      {!editing && <NameField value={name} onChange={setName} />}
      {addressField && (
        <TextInput label="Base URL" type="url" {...VERBATIM} {...addressField} value={address} onChange={setAddress} />
      )}
      <PasswordInput
        label="API key"
        description="It is stored encrypted, and never shown again."
        placeholder={canKeepKey ? "Unchanged" : needsKey ? undefined : "If it needs one"}
        {...VERBATIM}
        autoComplete="new-password"
        required={needsKey}
        value={key}
        onChange={setKey}
      />
      {editing?.has_key && !canKeepKey && !key && (
        <Notice tone="attention">The stored key does not follow to another address. Type it again to keep it.</Notice>
      )}
      <PricesField hasListPrices={!base_url} rows={prices} onChange={setPrices} />
    </ConnectionForm>
  );
}
