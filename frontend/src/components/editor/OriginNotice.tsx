import { IconGitBranch } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useVersionSource } from "@/api/definitions";
import type { Collection, Definition } from "@/api/types";
import { Notice } from "@/components/feedback/Notice";
import { GuardedButton } from "@/components/GuardedButton";
import { download } from "./files";

type Props = { collection: Collection; saved: Definition; origin: NonNullable<Definition["origin"]>; source: string };

/** Says that git manages the text, and offers all that differs from what it last applied as a patch. */
export function OriginNotice({ collection, saved, origin, source }: Props) {
  const { name } = saved.metadata;
  const applied = useVersionSource(collection, name, origin.version).data;
  const patching = useMutation({
    async mutationFn() {
      const { patchOf } = await import("./patch");
      download(`${name}.patch`, new Blob([patchOf(applied ?? "", source, origin.path || `${name}.yaml`)]));
    },
  });
  const blocked = applied === undefined || applied === source ? "Nothing differs from what was applied." : null;
  const hasDrifted = saved.version !== origin.version;
  const offer = (
    <GuardedButton variant="default" blocked={blocked} onClick={() => patching.mutate()}>
      Download patch
    </GuardedButton>
  );
  return (
    <Notice banner tone={hasDrifted ? "attention" : "neutral"} icon={IconGitBranch} actions={offer}>
      {`Managed in git by \`${origin.name}\`${origin.path && `, in \`${origin.path}\``}. `}
      {hasDrifted
        ? `Version ${saved.version} is not there, and the next apply replaces it.`
        : "The next apply replaces what is saved here."}
      {patching.error && ` ${patching.error.message}`}
    </Notice>
  );
}
