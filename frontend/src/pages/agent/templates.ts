import { IconSparkles, IconTerminal2 } from "@tabler/icons-react";
import type { ProviderChoice } from "@/api/types";

const scalar = (text: string) => (/^[a-z][\w./-]*$/.test(text) ? text : JSON.stringify(text));

const commandAgent = (name: string) => `kind: Agent
metadata:
  name: ${scalar(name)}
spec:
  # The step's prompt arrives on standard input. What the command prints is the answer.
  command: [cat]
`;

const modelAgent = (name: string, model: string) => `kind: Agent
metadata:
  name: ${scalar(name)}
spec:
  model: ${scalar(model)}
  instructions: Do what the prompt asks, and answer briefly.
  tools: [files]
`;

/** A model agent starts with a model of this workspace or, where none is known, with the place for its name. */
export function templatesFor(providers: ProviderChoice[], name = "my-agent") {
  const provider = providers.find(({ models }) => models.length > 0) ?? providers[0];
  const model = provider ? `${provider.name}/${provider.models[0] ?? ""}` : "";
  return [
    {
      name: "model",
      title: "Model agent",
      icon: IconSparkles,
      description: "Sayso drives a model, with tools, a budget, and people to approve the calls that matter.",
      source: modelAgent(name, model),
    },
    {
      name: "command",
      title: "Command agent",
      icon: IconTerminal2,
      description: "A program of your own, such as a coding CLI, reads the prompt and prints its answer.",
      source: commandAgent(name),
    },
  ];
}
