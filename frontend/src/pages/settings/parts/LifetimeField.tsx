import { useSession } from "@/api/session";
import { OneOf } from "@/components/fields/Options";
import { plural } from "@/lib/plural";

const YEAR = 365;

type Props = {
  of: "invitation" | "token";
  choices: number[];
  /** Until one is chosen, the server's default holds. */
  value: number | undefined;
  onChange: (days: number) => void;
};

export function LifetimeField({ of, choices, value, onChange }: Props) {
  const fallback = useSession().data?.[`${of}_days`];
  const options = choices.map((days) => ({
    value: days,
    label: days < YEAR ? plural(days, "day") : plural(days / YEAR, "year"),
  }));
  return <OneOf label="Expires after" options={options} value={value ?? fallback} onChange={onChange} />;
}
