import type { ButtonProps } from "@mantine/core";
import { IconPlayerPlayFilled } from "@tabler/icons-react";
import { GuardedButton } from "@/components/GuardedButton";
import { useUrlState } from "@/lib/useUrlState";
import { useWorkspace } from "@/workspace";

/** Opens the page's RunDialog for a flow. */
export function RunButton({ flow, children = "Run", ...props }: ButtonProps & { flow: string }) {
  const [, setUrl] = useUrlState<"run">();
  return (
    <GuardedButton
      blocked={useWorkspace().needsEditor("run flows")}
      leftSection={<IconPlayerPlayFilled size={12} aria-hidden />}
      onClick={() => setUrl({ run: flow })}
      {...props}
    >
      {children}
    </GuardedButton>
  );
}
