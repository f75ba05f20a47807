import type { ButtonProps } from "@mantine/core";
import { IconPlayerPlayFilled } from "@tabler/icons-react";
import { GuardedButton } from "@/components/GuardedButton";
import { useUrlState } from "@/lib/useUrlState";
import { useWorkspace } from "@/workspace";

/** Opens the page's RunDialog for a flow. */
export function RunButton({
  flow,
  archived,
  children = "Run",
  ...props
}: ButtonProps & { flow: string; archived?: boolean }) {
  const [, setUrl] = useUrlState<"run">();
  return (
    <GuardedButton
      blocked={useWorkspace().needsEditor("run flows") ?? (archived ? "The flow is archived." : null)}
      leftSection={<IconPlayerPlayFilled size={12} aria-hidden />}
      onClick={() => setUrl({ run: flow })}
      {...props}
    >
      {children}
    </GuardedButton>
  );
}
