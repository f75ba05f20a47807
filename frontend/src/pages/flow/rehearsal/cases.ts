import type { CaseForm, StepControl } from "@/api/rehearsals";
import type { Input } from "@/api/types";
import { amountOf, PLAIN } from "@/components/form/controls/units";

type Named = Record<string, string>;

/** How one attempt goes, as typed. It keeps what another result would use, so that switching loses nothing. */
export type Turn = {
  result?: string;
  seconds?: string;
  comment?: string;
  /** Its outputs, or an approval's form. */
  values?: Named;
  items?: string;
  failing?: string;
  acted?: boolean;
};

export type Case = { inputs: Named; steps: Record<string, Turn[]> };

export const NO_CASE: Case = { inputs: {}, steps: {} };

const LABELS: Named = {
  succeed: "Succeeds",
  fail: "Fails",
  timeout: "Times out",
  block: "Is blocked",
  restart: "Sends the work back",
  approve: "Is approved",
  deny: "Is denied",
  request_changes: "Gets a request for changes",
  arrive: "Gets its event",
};

export function labelOfResult(result: string): string {
  return LABELS[result] ?? result;
}

/** A step may be called `constructor`, which every object has. */
export function own<Value>(named: Record<string, Value> | undefined, name: string): Value | undefined {
  return named && Object.hasOwn(named, name) ? named[name] : undefined;
}

/** The draft may have changed since the result was chosen. */
export function resultOf(turn: Turn, { results }: StepControl): string {
  return results.find((result) => result === turn.result) ?? results[0] ?? "";
}

export function secondsOf({ seconds = "" }: Turn): number | string {
  return amountOf(seconds, PLAIN) ?? 0;
}

/** The values that a result can come with. */
export function valuesWith(result: string, control: StepControl): Input[] {
  if (result === "approve") return control.fields;
  return ["succeed", "restart", "arrive"].includes(result) ? control.outputs : [];
}

/** What was typed. A value that must be given begins as a sample, so that the first rehearsal needs no typing. */
export function shownValue(input: Input, typed: Named | undefined): string {
  const value = own(typed, input.name);
  const isStale = value && input.choices.length > 0 && !input.choices.includes(value);
  if (value !== undefined && !isStale) return value;
  return input.default ?? (input.required ? (input.choices[0] ?? "example") : "");
}

/** The list that the text holds, if it holds one. */
export function listIn(text: string): unknown[] | undefined {
  try {
    const data: unknown = JSON.parse(text);
    return Array.isArray(data) ? data : undefined;
  } catch {
    return undefined;
  }
}

/** The case as a cases file has it: only what this draft can use, and nothing that goes without saying. */
export function written(typed: Case, form: CaseForm): Record<string, unknown> {
  const steps = form.steps.flatMap((control) => {
    const turns = (own(typed.steps, control.step) ?? [{}]).map((turn) => writtenTurn(turn, control));
    const says = turns.length > 1 || Object.keys(turns[0] ?? {}).length > 0;
    return says ? [[control.step, turns.length > 1 ? turns : turns[0]] as const] : [];
  });
  return { inputs: writtenValues(form.inputs, typed.inputs) ?? {}, steps: Object.fromEntries(steps) };
}

function writtenTurn(turn: Turn, control: StepControl): Record<string, unknown> {
  const result = resultOf(turn, control);
  const ends = result !== "timeout";
  const failing = turn.failing?.split(/[\s,]+/).filter(Boolean) ?? [];
  const fields = {
    result: result !== control.results[0] && result,
    seconds: ends && secondsOf(turn),
    comment: takesComment(result, control) && turn.comment,
    [result === "approve" ? "fields" : "outputs"]: writtenValues(valuesWith(result, control), turn.values),
    items: control.reads_list && (listIn(turn.items ?? "") ? turn.items : "[]"),
    failing: control.fans_out && result === "fail" && failing.length > 0 && failing,
    acted: control.calls_flow && result === "fail" && turn.acted,
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
}

export function takesComment(result: string, control: StepControl): boolean {
  const isPlain = result === "succeed" && !control.outputs.some(({ choices }) => choices.length > 0);
  return !isPlain && !["timeout", "arrive"].includes(result);
}

function writtenValues(declared: Input[], typed: Named | undefined): Named | undefined {
  const given = declared.filter((input) => shownValue(input, typed) !== (input.default ?? ""));
  return given.length > 0
    ? Object.fromEntries(given.map((input) => [input.name, shownValue(input, typed)]))
    : undefined;
}
