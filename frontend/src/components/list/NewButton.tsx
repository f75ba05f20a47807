import { IconPlus } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import type { Collection } from "@/api/types";
import { GuardedButton } from "@/components/GuardedButton";
import { useWorkspace } from "@/workspace";

export function NewButton({ collection }: { collection: Collection }) {
  const { paths, needsEditor } = useWorkspace();
  const navigate = useNavigate();
  const [label, to] = collection === "flows" ? ["New flow", paths.newFlow] : ["New agent", paths.newAgent];
  return (
    <GuardedButton
      blocked={needsEditor(`add ${collection}`)}
      leftSection={<IconPlus size={14} aria-hidden />}
      onClick={() => navigate(to)}
    >
      {label}
    </GuardedButton>
  );
}
