import type { Usage } from "@/api/types";
import { formatCount, plural } from "@/lib/plural";

// Cents, or two digits that mean something where a request costs less.
const dollars = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const fractions = new Intl.NumberFormat("en", { style: "currency", currency: "USD", maximumSignificantDigits: 2 });

export function formatDollars(usd: number): string {
  return (usd < 0.01 ? fractions : dollars).format(usd);
}

export function formatTokens({ input_tokens, output_tokens }: Usage): string {
  return `${formatCount(input_tokens)} in, ${formatCount(output_tokens)} out`;
}

/** What a cost is made of, and how far it can be trusted. */
export function describeUsage(usage: Usage): string {
  const { requests, estimated_requests, unpriced_requests } = usage;
  return [
    `${plural(requests, "request")}. Tokens: ${formatTokens(usage)}.`,
    estimated_requests > 0 && `Those of ${plural(estimated_requests, "request")} are estimated.`,
    unpriced_requests > 0 && `It leaves out ${plural(unpriced_requests, "request")} with no known price.`,
  ]
    .filter(Boolean)
    .join(" ");
}
