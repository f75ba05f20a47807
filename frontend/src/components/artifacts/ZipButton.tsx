import { Button } from "@mantine/core";
import { IconFileZip } from "@tabler/icons-react";
import { GuardedButton } from "@/components/GuardedButton";
import { useWorkspace } from "@/workspace";

export function ZipButton({ url, children }: { url: string; children: string }) {
  const blocked = useWorkspace().needsEditor("download files, since secrets are not masked in them");
  const look = { variant: "default", leftSection: <IconFileZip size={14} aria-hidden />, children };
  return blocked ? (
    <GuardedButton {...look} blocked={blocked} />
  ) : (
    <Button {...look} component="a" href={url} download />
  );
}
