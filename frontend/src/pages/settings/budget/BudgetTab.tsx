import { NumberInput } from "@mantine/core";
import { IconCoins, IconLetterCase } from "@tabler/icons-react";
import { useState } from "react";
import { useBudget, useSetBudget } from "@/api/insights";
import type { MonthlyBudget } from "@/api/types";
import { DialogButton } from "@/components/dialog/DialogButton";
import { DialogForm } from "@/components/dialog/DialogForm";
import { Loaded } from "@/components/feedback/Loaded";
import { Notice } from "@/components/feedback/Notice";
import { formatDollars } from "@/components/usage/format";
import { plural } from "@/lib/plural";
import { useWorkspace } from "@/workspace";
import { Card, CardRow } from "../parts/Card";
import { Panel } from "../parts/Panel";

const ABOUT =
  "What model agents may use in each calendar month, in UTC. Sayso warns at 80%. Once it is spent, agents' steps fail and all other steps go on.";

export function BudgetTab() {
  const blocked = useWorkspace().needsAdmin("set the budget");
  return (
    <Loaded query={useBudget()}>
      {(budget) => (
        <Panel
          title="Budget"
          about={ABOUT}
          action={
            <DialogButton label="Set the budget" blocked={blocked}>
              <BudgetForm budget={budget} />
            </DialogButton>
          }
        >
          {budget.warning && <Notice tone={budget.share >= 1 ? "danger" : "attention"}>{budget.warning}</Notice>}
          <Meters budget={budget} />
        </Panel>
      )}
    </Loaded>
  );
}

function Meters({ budget: { usd, tokens, usage } }: { budget: MonthlyBudget }) {
  const meters = [
    { name: "Dollars", icon: IconCoins, used: usage.usd ?? 0, limit: usd, format: formatDollars },
    {
      name: "Tokens",
      icon: IconLetterCase,
      used: usage.input_tokens + usage.output_tokens,
      limit: tokens,
      format: (count: number) => plural(count, "token"),
    },
  ];
  return (
    <Card>
      {meters.map(({ name, icon, used, limit, format }) => (
        <CardRow
          key={name}
          emblem={icon}
          title={`${format(used)} this month`}
          about={limit ? `${Math.floor((used / limit) * 100)}% of ${format(limit)}` : "No limit"}
          below={
            limit && (
              <progress
                aria-label={name}
                value={used}
                max={limit}
                style={{ width: "100%", accentColor: used < limit ? "var(--accent)" : "var(--danger)" }}
              />
            )
          }
        />
      ))}
    </Card>
  );
}

function BudgetForm({ budget }: { budget: MonthlyBudget }) {
  const [usd, setUsd] = useState<string | number>(budget.usd ?? "");
  const [tokens, setTokens] = useState<string | number>(budget.tokens ?? "");
  const limit = (typed: string | number) => (typed === "" ? null : Number(typed));
  const field = { placeholder: "No limit", allowNegative: false, hideControls: true, thousandSeparator: " " };
  return (
    <DialogForm action="Save" mutation={useSetBudget()} values={{ usd: limit(usd), tokens: limit(tokens) }}>
      <NumberInput
        label="Dollars a month"
        description="Every model then needs a price, or its agents fail."
        data-autofocus
        {...field}
        value={usd}
        onChange={setUsd}
      />
      <NumberInput label="Tokens a month" {...field} allowDecimal={false} value={tokens} onChange={setTokens} />
    </DialogForm>
  );
}
