import { Prose } from "@/components/content/Prose";
import { Notice } from "@/components/feedback/Notice";
import { CopyField } from "@/components/fields/CopyField";

const LOCAL_LINK = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/]/;

/** A token or a link, of which the server keeps only a digest. Its children say what to do with it. */
export function ShownOnce({ label, value, children }: { label: string; value: string; children: string }) {
  return (
    <>
      <Prose>{`${children} Copy it now, as it cannot be shown again.`}</Prose>
      <CopyField label={label} value={value} />
      {LOCAL_LINK.test(value) && (
        <Notice>This link opens only on the server's machine. For others, start Sayso with `SAYSO_PUBLIC_URL`.</Notice>
      )}
    </>
  );
}
