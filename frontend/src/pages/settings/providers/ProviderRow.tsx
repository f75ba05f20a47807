import { IconCloud, IconServer } from "@tabler/icons-react";
import { useDeleteProvider, useTestProvider } from "@/api/providers";
import type { Provider } from "@/api/types";
import { Tag } from "@/components/content/Tag";
import { FailureNotice, Notice } from "@/components/feedback/Notice";
import { listOf } from "@/lib/lists";
import { plural } from "@/lib/plural";
import { CardRow } from "../parts/Card";
import { ConnectionControls } from "../parts/ConnectionControls";
import { DeletionForm } from "../parts/Dependents";
import { useForgetOnChange } from "../parts/useForgetOnChange";
import { AskModelForm } from "./AskModelForm";
import { ProviderForm } from "./ProviderForm";
import { serviceOf } from "./services";

const MOST_NAMED = 8;

export function ProviderRow({ provider }: { provider: Provider }) {
  const { name, base_url, has_key, prices } = provider;
  const test = useTestProvider(name);
  useForgetOnChange(test, provider);
  const priced = Object.keys(prices).length;

  const title = (
    <>
      {name} <Tag>{serviceOf(provider)}</Tag>
    </>
  );
  const about = [base_url, has_key ? "Key stored" : "No key", priced > 0 && plural(priced, "price")];
  const testResult = test.data ? (
    <Notice tone="success">
      It answers, and offers {listOf(test.data.models, MOST_NAMED) || "no model yet"}.
      {base_url && has_key && " Some servers tell that to anyone, so to prove the key, choose Ask a model."}
    </Notice>
  ) : (
    test.error && <FailureNotice error={test.error} />
  );

  return (
    <CardRow
      emblem={base_url ? IconServer : IconCloud}
      title={title}
      about={about.filter(Boolean).join(" · ")}
      below={testResult}
    >
      <ConnectionControls
        name={name}
        isTesting={test.isPending}
        onTest={() => test.mutate(null)}
        editForm={<ProviderForm editing={provider} />}
        deleteForm={<DeleteForm name={name} />}
        more={[{ label: "Ask a model", title: `Ask a model of ${name}`, dialog: <AskModelForm provider={provider} /> }]}
      />
    </CardRow>
  );
}

function DeleteForm({ name }: { name: string }) {
  return (
    <DeletionForm kind="providers" name={name} mutation={useDeleteProvider(name)}>
      Its key and prices are forgotten. Agents that name its models cannot run until it is added again.
    </DeletionForm>
  );
}
