import { Button } from "@mantine/core";
import { type SsoIntent, useStartSso } from "@/api/account";
import { useSession } from "@/api/session";
import { FailureNotice } from "@/components/feedback/Notice";
import classes from "./Gate.module.css";

/** The other way in, if the server offers it. */
export function SsoButton({ intent }: { intent: SsoIntent }) {
  const sso = useSession().data?.sso;
  const start = useStartSso();
  if (!sso) return null;
  return (
    <>
      <div className={classes.or}>or</div>
      <Button size="sm" variant="default" loading={start.isPending} onClick={() => start.mutate(intent)}>
        Continue with {sso.name}
      </Button>
      <FailureNotice error={start.error} />
    </>
  );
}
