import { Revealed } from "@/components/content/Revealed";

const KEPT_END = 5;

/** Long names tend to differ only at the end, so one that does not fit loses its middle. */
export function RowName({ name }: { name: string }) {
  const characters = [...name];
  return (
    <span title={name}>
      <span>
        <Revealed>{characters.slice(0, -KEPT_END).join("")}</Revealed>
      </span>
      <Revealed>{characters.slice(-KEPT_END).join("")}</Revealed>
    </span>
  );
}
