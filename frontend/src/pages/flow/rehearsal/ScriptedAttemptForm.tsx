import { CloseButton, NativeSelect, Switch, Textarea, TextInput } from "@mantine/core";
import type { ChangeEvent } from "react";
import type { StepControl } from "@/api/rehearsals";
import { CODE } from "@/components/fields/verbatim";
import { InputField } from "@/components/run/InputField";
import {
  isJson,
  labelOfResult,
  listIn,
  resultOf,
  type ScriptedAttempt,
  secondsOf,
  shownValue,
  takesComment,
  takesJson,
  valuesWith,
} from "./cases";
import classes from "./rehearsal.module.css";

type Props = {
  title: string;
  control: StepControl;
  attempt: ScriptedAttempt;
  onChange: (attempt: ScriptedAttempt) => void;
  onRemove: (() => void) | undefined;
};

export function ScriptedAttemptForm({ title, control, attempt, onChange, onRemove }: Props) {
  const result = resultOf(attempt, control);
  const values = valuesWith(result, control);
  const bound = (name: Exclude<keyof ScriptedAttempt, "values" | "acted">) => ({
    value: attempt[name] ?? "",
    onChange: (event: ChangeEvent<{ value: string }>) => onChange({ ...attempt, [name]: event.currentTarget.value }),
  });

  return (
    <fieldset className={classes.scriptedAttempt} aria-label={title}>
      <NativeSelect label={title} {...bound("result")} value={result}>
        {control.results.map((each) => (
          <option key={each} value={each}>
            {labelOfResult(each)}
          </option>
        ))}
      </NativeSelect>
      {result !== "timeout" && (
        <TextInput
          label="After seconds"
          inputMode="numeric"
          placeholder="0"
          error={!Number.isInteger(secondsOf(attempt)) && "Whole seconds only."}
          {...bound("seconds")}
        />
      )}
      {onRemove && <CloseButton size="sm" aria-label={`Remove ${title.toLowerCase()}`} onClick={onRemove} />}
      <div className={classes.more}>
        {takesJson(result, control) && (
          <Textarea
            label="Its JSON"
            placeholder="{}"
            autosize
            maxRows={12}
            {...CODE}
            error={attempt.json?.trim() && !isJson(attempt.json) && "This is not JSON, so the step gives none."}
            {...bound("json")}
          />
        )}
        {control.reads_list && (
          <Textarea
            label="Items"
            description="The JSON list that its file would hold"
            placeholder="[]"
            autosize
            maxRows={8}
            error={attempt.items?.trim() && !listIn(attempt.items) && "This is not a JSON list, so it counts as empty."}
            {...bound("items")}
          />
        )}
        {control.fans_out && result === "fail" && (
          <TextInput
            label="Items that fail"
            description="Their numbers, from 1"
            placeholder="All"
            {...bound("failing")}
          />
        )}
        {control.calls_flow && result === "fail" && (
          <Switch
            label="After a step that runs only once has started"
            checked={attempt.acted ?? false}
            onChange={(event) => onChange({ ...attempt, acted: event.currentTarget.checked })}
          />
        )}
        {values.length > 0 && <small>{result === "approve" ? "Its form" : "Outputs that the flow reads"}</small>}
        {values.map((input) => (
          <InputField
            key={input.name}
            input={input}
            value={shownValue(input, attempt.values)}
            onChange={(value) => onChange({ ...attempt, values: { ...attempt.values, [input.name]: value } })}
          />
        ))}
        {takesComment(result, control) && (
          <TextInput label={result === "fail" ? "Reason" : "Comment"} {...bound("comment")} />
        )}
      </div>
    </fieldset>
  );
}
