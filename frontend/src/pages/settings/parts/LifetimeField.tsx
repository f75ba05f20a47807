import { OneOf } from "@/components/fields/Options";
import { plural } from "@/lib/plural";

const YEAR = 365;

type Props = { choices: number[]; value: number; onChange: (days: number) => void };

export function LifetimeField({ choices, ...field }: Props) {
  const options = choices.map((days) => ({
    value: days,
    label: days < YEAR ? plural(days, "day") : plural(days / YEAR, "year"),
  }));
  return <OneOf label="Expires after" options={options} {...field} />;
}
