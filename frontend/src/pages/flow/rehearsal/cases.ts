import type { CaseForm, StepControl } from "@/api/rehearsals";
import type { Input } from "@/api/types";
import { amountOf, PLAIN } from "@/components/form/controls/units";

type Named = Record<string, string>;

/** How one attempt goes, as typed. It keeps what another result would use, so that switching loses nothing. */
export type ScriptedAttempt = {
  result?: string;
  seconds?: string;
  comment?: string;
  /** The attempt's outputs, or the values of an approval's form. */
  values?: Named;
  json?: string;
  items?: string;
  failing?: string;
  acted?: boolean;
};

export type Case = { inputs: Named; vars?: Named; steps: Record<string, ScriptedAttempt[]> };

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
export function resultOf(attempt: ScriptedAttempt, { results }: StepControl): string {
  return results.find((result) => result === attempt.result) ?? results[0] ?? "";
}

export function secondsOf({ seconds = "" }: ScriptedAttempt): number | string {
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
  return input.default ?? (input.required ? sampleOf(input) : "");
}

const SAMPLES = { text: "example", number: "1", integer: "1", boolean: "false", date: "2000-01-01", json: "{}" };

/** No sample can be known to match a pattern, so the person is asked for that value. */
function sampleOf({ choices, type, min, max, pattern }: Input): string {
  if (choices[0] !== undefined) return choices[0];
  if (type !== "text") return min ?? max ?? SAMPLES[type];
  return pattern ? "" : SAMPLES.text.padEnd(Number(min), "x").slice(0, max ? Number(max) : undefined);
}

/** The inputs without which there is nothing to rehearse yet. */
export function missingInputs(typed: Case, form: CaseForm): string[] {
  const isMissing = (input: Input) => input.required && !input.default && !shownValue(input, typed.inputs).trim();
  return form.inputs.filter(isMissing).map(({ name }) => name);
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isJson(text: string): boolean {
  return parsed(text) !== undefined;
}

/** The list that the text holds, if it holds one. */
export function listIn(text: string): unknown[] | undefined {
  const data = parsed(text);
  return Array.isArray(data) ? data : undefined;
}

/** The case as a cases file has it: only what this draft can use, and nothing that goes without saying. */
export function written(typed: Case, form: CaseForm): Record<string, unknown> {
  const steps = form.steps.flatMap((control) => {
    const scripted = (own(typed.steps, control.step) ?? [{}]).map((attempt) => writtenAttempt(attempt, control));
    const says = scripted.length > 1 || Object.keys(scripted[0] ?? {}).length > 0;
    return says ? [[control.step, scripted.length > 1 ? scripted : scripted[0]] as const] : [];
  });
  // A case file stands alone, so it gives every variable, also one that has the workspace's value.
  const vars = Object.fromEntries(form.vars.map((each) => [each.name, shownValue(each, typed.vars)]));
  return {
    inputs: writtenValues(form.inputs, typed.inputs) ?? {},
    ...(form.vars.length > 0 && { vars }),
    steps: Object.fromEntries(steps),
  };
}

function writtenAttempt(attempt: ScriptedAttempt, control: StepControl): Record<string, unknown> {
  const result = resultOf(attempt, control);
  const ends = result !== "timeout";
  const failing = attempt.failing?.split(/[\s,]+/).filter(Boolean) ?? [];
  const fields = {
    result: result !== control.results[0] && result,
    seconds: ends && secondsOf(attempt),
    comment: takesComment(result, control) && attempt.comment,
    [result === "approve" ? "fields" : "outputs"]: writtenValues(valuesWith(result, control), attempt.values),
    json: takesJson(result, control) && isJson(attempt.json ?? "") && attempt.json,
    items: control.reads_list && (listIn(attempt.items ?? "") ? attempt.items : "[]"),
    failing: control.fans_out && result === "fail" && failing.length > 0 && failing,
    acted: control.calls_flow && result === "fail" && attempt.acted,
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
}

export function takesJson(result: string, control: StepControl): boolean {
  return control.takes_json && result !== "timeout";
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
