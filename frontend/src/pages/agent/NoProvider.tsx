import { Button } from "@mantine/core";
import { Link } from "react-router";
import { useAgentChoices } from "@/api/agents";
import { Notice } from "@/components/feedback/Notice";
import { useWorkspace } from "@/workspace";

/** How to get a provider, while the workspace has none. */
export function NoProvider({ banner }: { banner?: boolean }) {
  const { paths, role } = useWorkspace();
  if (useAgentChoices().data?.providers.length !== 0) return null;

  const add = role === "admin" && (
    <Button component={Link} to={paths.settingsTab("providers")} variant="default">
      Add a provider
    </Button>
  );
  return (
    <Notice tone="attention" banner={banner} actions={add}>
      A model agent needs a provider, and there is none yet.
      {!add && " Ask an admin to add one under Settings, Providers."}
    </Notice>
  );
}
