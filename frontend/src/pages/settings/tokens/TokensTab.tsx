import { AddButton } from "../parts/AddButton";
import { Panel } from "../parts/Panel";
import { TokenForm } from "./TokenForm";
import { TokenList } from "./TokenList";

export function TokensTab() {
  const about = (
    <>
      A token lets the <code>sayso</code> command or a script act as you in all your workspaces, approving included. For
      an agent, make one that can only ask. For CI, use a service account.
    </>
  );
  const add = (
    <AddButton label="New token">
      <TokenForm />
    </AddButton>
  );
  return (
    <Panel title="Your tokens" about={about} action={add}>
      <TokenList empty="You have no tokens. Make one to use Sayso from a terminal." />
    </Panel>
  );
}
