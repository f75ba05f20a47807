import { TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useTestProvider } from "@/api/providers";
import type { Provider } from "@/api/types";
import { Revealed } from "@/components/content/Revealed";
import { DialogForm } from "@/components/dialog/DialogForm";
import { Notice } from "@/components/feedback/Notice";
import { VERBATIM } from "@/components/fields/verbatim";

export function AskModelForm({ provider }: { provider: Provider }) {
  const [model, setModel] = useInputState(Object.keys(provider.prices)[0] ?? "");
  return (
    <DialogForm
      action="Ask"
      mutation={useTestProvider(provider.name)}
      values={model.trim()}
      outcome={({ answer }) => (
        <Notice tone="success">
          {model} answered: <Revealed>{answer ?? ""}</Revealed>
        </Notice>
      )}
    >
      <TextInput
        label="Model"
        description="It gets one short question, the way an agent would ask it. The provider may bill for that."
        {...VERBATIM}
        pattern="\s*[!-~]+\s*"
        data-autofocus
        required
        value={model}
        onChange={setModel}
      />
    </DialogForm>
  );
}
