import type { Provider } from "@/api/types";
import { RowsField } from "../parts/RowsField";

type Prices = Provider["prices"];
type PriceRow = { model: string; input: string; output: string };

const DOLLARS = { type: "number", min: 0, max: 10_000, step: "any", leftSection: "$", maw: 104 };
const COLUMNS = {
  model: { label: "Model", pattern: "[!-~]+", title: "Its name, with no spaces." },
  input: { label: "Input", ...DOLLARS },
  output: { label: "Output", ...DOLLARS },
};

export function rowsOf(prices: Prices): PriceRow[] {
  return Object.entries(prices).map(([model, { input, output }]) => ({
    model,
    input: `${input}`,
    output: `${output}`,
  }));
}

export function pricesOf(rows: PriceRow[]): Prices {
  return Object.fromEntries(rows.map(({ model, input, output }) => [model, { input: +input, output: +output }]));
}

type Props = { hasListPrices: boolean; rows: PriceRow[]; onChange: (rows: PriceRow[]) => void };

export function PricesField({ hasListPrices, ...field }: Props) {
  const others = hasListPrices ? "Other models have their list prices." : "A model without one shows no cost.";
  return (
    <RowsField
      label="Prices"
      description={`For a million tokens. ${others}`}
      noun="price"
      columns={COLUMNS}
      {...field}
    />
  );
}
