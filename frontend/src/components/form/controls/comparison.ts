/** Most conditions compare one name with one value, which a form can ask for in words. */

export const RELATIONS = [
  { value: "==", label: "is" },
  { value: "!=", label: "is not" },
  { value: ">", label: "is above" },
  { value: ">=", label: "is at least" },
  { value: "<", label: "is below" },
  { value: "<=", label: "is at most" },
  { value: "contains", label: "contains" },
];

export type Comparison = { name: string; relation: string; value: string };

const NAME = String.raw`(?<name>[a-z][\w.-]*)`;
const NUMBER = String.raw`-?\d+(?:\.\d+)?`;
const VALUE = `(?:'(?<quoted>(?:[^'\\n]|'')*)'|(?<number>${NUMBER}))`;
const FORMS = [
  new RegExp(`^${NAME} *(?<relation>[=!]=|[<>]=?) *${VALUE}$`),
  new RegExp(`^(?<relation>contains)\\(${NAME}, *${VALUE}\\)$`),
];

/** Undefined for a condition that says more than a comparison can. */
export function comparisonOf(condition: string): Comparison | undefined {
  if (condition === "") return { name: "", relation: "==", value: "" };
  const bare = condition.trim().replace(/^\$\{\{ *(.*?) *\}\}$/, "$1");
  const { name, relation, quoted, number } = FORMS.map((form) => form.exec(bare)).find(Boolean)?.groups ?? {};
  return name && relation ? { name, relation, value: number ?? quoted?.replaceAll("''", "'") ?? "" } : undefined;
}

export function conditionOf({ name, relation, value }: Comparison): string {
  if (name === "") return "";
  const literal = new RegExp(`^${NUMBER}$`).test(value) ? value : `'${value.replaceAll("'", "''")}'`;
  return relation === "contains" ? `contains(${name}, ${literal})` : `${name} ${relation} ${literal}`;
}
