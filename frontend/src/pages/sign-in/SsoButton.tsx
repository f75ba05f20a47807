import { Button, Divider } from "@mantine/core";
import { type SsoIntent, useStartSso } from "@/api/account";
import { useSession } from "@/api/session";
import { FailureNotice } from "@/components/feedback/Notice";

/** The other way in, if the server offers it. */
export function SsoButton({ intent }: { intent: SsoIntent }) {
  const sso = useSession().data?.sso;
  const start = useStartSso();
  if (!sso) return null;
  return (
    <>
      <Divider label="or" color="var(--line)" my={-4} />
      <Button size="sm" variant="default" loading={start.isPending} onClick={() => start.mutate(intent)}>
        Continue with {sso.name}
      </Button>
      <FailureNotice error={start.error} />
    </>
  );
}
