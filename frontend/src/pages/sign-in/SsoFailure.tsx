import { useSession } from "@/api/session";
import { Notice } from "@/components/feedback/Notice";
import { useUrlState } from "@/lib/useUrlState";

/** Why the provider's answer let nobody in. The words come from the session, since anyone can write an address. */
export function SsoFailure() {
  const [{ sso }] = useUrlState<"sso">();
  const failure = useSession().data?.sso?.failure;
  return sso === "failed" && failure && <Notice tone="danger">{failure}</Notice>;
}
