import { Prose } from "@/components/content/Prose";
import { CopyField } from "@/components/fields/CopyField";

/** A token or a link, of which the server keeps only a digest. Its children say what to do with it. */
export function ShownOnce({ label, value, children }: { label: string; value: string; children: string }) {
  return (
    <>
      <Prose>{`${children} Copy it now, as it cannot be shown again.`}</Prose>
      <CopyField label={label} value={value} />
    </>
  );
}
