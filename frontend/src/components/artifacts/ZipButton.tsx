import { Button } from "@mantine/core";
import { IconFileZip } from "@tabler/icons-react";
import { GuardedButton } from "@/components/GuardedButton";
import { useFilesBlocked } from "./useFilesBlocked";

export function ZipButton({ execution, url, children }: { execution: string; url: string; children: string }) {
  const blocked = useFilesBlocked(execution, "download files");
  const look = { variant: "default", leftSection: <IconFileZip size={14} aria-hidden />, children };
  return blocked ? (
    <GuardedButton {...look} blocked={blocked} />
  ) : (
    <Button {...look} component="a" href={url} download />
  );
}
