import { IconKey } from "@tabler/icons-react";
import { useRevokeToken, useTokens } from "@/api/tokens";
import type { Token } from "@/api/types";
import { Confirmation } from "@/components/dialog/Confirmation";
import { DialogButton } from "@/components/dialog/DialogButton";
import { TimeAgo, TimeLeft } from "@/components/Time";
import { useNow } from "@/lib/useNow";
import { CardRow } from "../parts/Card";
import { CardList } from "../parts/CardList";
import { TokenApproversForm } from "./TokenForm";

/** The tokens of a service `account`, or else of the signed-in person. */
export function TokenList({ account, empty }: { account?: string; empty: string }) {
  return (
    <CardList listing={useTokens(account)} empty={empty}>
      {(tokens) => tokens.map((token) => <TokenRow key={token.id} token={token} account={account} />)}
    </CardList>
  );
}

type Props = { token: Token; account: string | undefined };

function TokenRow({ token, account }: Props) {
  const { name, last_used_at, expires_at, scope, approvers } = token;
  const hasExpired = useNow((now) => Date.parse(expires_at) <= now);
  const about = (
    <>
      {scope === "ask" && `Only asks ${approvers.join(", ")}`.trim().concat(" · ")}
      {last_used_at ? "Last used " : "Never used"}
      {last_used_at && <TimeAgo at={last_used_at} />} · {hasExpired && "Expired "}
      {hasExpired ? <TimeAgo at={expires_at} /> : <TimeLeft until={expires_at} />}
    </>
  );
  return (
    <CardRow emblem={IconKey} title={name} about={about} faded={hasExpired}>
      {account && scope === "ask" && !hasExpired && (
        <DialogButton label="Approvers" title={`Approvers of ${name}`} variant="default">
          <TokenApproversForm token={token} account={account} />
        </DialogButton>
      )}
      <DialogButton label="Revoke" title={`Revoke ${name}?`} variant="default">
        <RevokeForm token={token} account={account} />
      </DialogButton>
    </CardRow>
  );
}

function RevokeForm({ token, account }: Props) {
  return (
    <Confirmation action="Revoke" mutation={useRevokeToken(token.id, account)}>
      Whatever uses this token is refused from now on. It cannot be brought back.
    </Confirmation>
  );
}
