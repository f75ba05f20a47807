import { CloseButton, NativeSelect, Switch, Textarea, TextInput } from "@mantine/core";
import type { ChangeEvent } from "react";
import type { StepControl } from "@/api/rehearsals";
import { InputField } from "@/components/run/InputField";
import { labelOfResult, listIn, resultOf, secondsOf, shownValue, type Turn, takesComment, valuesWith } from "./cases";
import classes from "./rehearsal.module.css";

type Props = {
  title: string;
  control: StepControl;
  turn: Turn;
  onChange: (turn: Turn) => void;
  onRemove: (() => void) | undefined;
};

export function TurnForm({ title, control, turn, onChange, onRemove }: Props) {
  const result = resultOf(turn, control);
  const values = valuesWith(result, control);
  const bound = (name: Exclude<keyof Turn, "values" | "acted">) => ({
    value: turn[name] ?? "",
    onChange: (event: ChangeEvent<{ value: string }>) => onChange({ ...turn, [name]: event.currentTarget.value }),
  });

  return (
    <fieldset className={classes.turn} aria-label={title}>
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
          error={!Number.isInteger(secondsOf(turn)) && "Whole seconds only."}
          {...bound("seconds")}
        />
      )}
      {onRemove && <CloseButton size="sm" aria-label={`Remove ${title.toLowerCase()}`} onClick={onRemove} />}
      <div className={classes.more}>
        {control.reads_list && (
          <Textarea
            label="Items"
            description="The JSON list that its file would hold"
            placeholder="[]"
            autosize
            maxRows={8}
            error={turn.items?.trim() && !listIn(turn.items) && "This is not a JSON list, so it counts as empty."}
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
            checked={turn.acted ?? false}
            onChange={(event) => onChange({ ...turn, acted: event.currentTarget.checked })}
          />
        )}
        {values.length > 0 && <small>{result === "approve" ? "Its form" : "Outputs that the flow reads"}</small>}
        {values.map((input) => (
          <InputField
            key={input.name}
            input={input}
            value={shownValue(input, turn.values)}
            onChange={(value) => onChange({ ...turn, values: { ...turn.values, [input.name]: value } })}
          />
        ))}
        {takesComment(result, control) && (
          <TextInput label={result === "fail" ? "Reason" : "Comment"} {...bound("comment")} />
        )}
      </div>
    </fieldset>
  );
}
