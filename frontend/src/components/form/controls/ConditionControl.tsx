import { Anchor, Autocomplete, NativeSelect } from "@mantine/core";
import { useState } from "react";
import { useOffers } from "../context";
import type { ControlProps } from "../entries";
import { type Comparison, comparisonOf, conditionOf, RELATIONS } from "./comparison";
import classes from "./controls.module.css";
import { Suggesting } from "./Pickers";
import { TemplateControl } from "./TemplateControl";
import { useText } from "./useText";

const END_STATES = ["Succeeded", "Skipped", "Failed"];

/** A comparison in three boxes or, for anything more, the expression itself. */
export function ConditionControl(props: ControlProps) {
  const { label, path } = props;
  const { value: condition, readOnly, onChange } = useText(props);
  // Half filled in, the boxes hold more than the condition does.
  const [entered, setEntered] = useState<Comparison>();
  const comparison = entered && conditionOf(entered) === condition ? entered : comparisonOf(condition);
  const [asText, setAsText] = useState(!comparison);
  const [focused, setFocused] = useState(false);
  const names = useOffers(path, focused)?.names ?? [];

  const toggle = comparison && !readOnly && (
    <Anchor component="button" className={classes.toggle} onClick={() => setAsText(!asText)}>
      {asText ? "Show as a comparison" : "Write an expression"}
    </Anchor>
  );
  if (asText || !comparison) {
    return (
      <>
        <div onFocusCapture={() => setAsText(true)}>
          <TemplateControl {...props} />
        </div>
        {toggle}
      </>
    );
  }

  function enter(next: Comparison) {
    setEntered(next);
    onChange(conditionOf(next));
  }

  return (
    <>
      <div className={classes.comparison}>
        <Suggesting
          aria-label={`${label}: what`}
          placeholder="Choose a value"
          offers={names}
          value={comparison.name}
          readOnly={readOnly}
          onChange={(name) => enter({ ...comparison, name })}
          onFocus={() => setFocused(true)}
          onBlur={() => setFocused(false)}
        />
        <NativeSelect
          aria-label={`${label}: relation`}
          data={RELATIONS}
          value={comparison.relation}
          disabled={readOnly}
          onChange={(event) => enter({ ...comparison, relation: event.currentTarget.value })}
        />
        <Autocomplete
          aria-label={`${label}: compared with`}
          placeholder="Text or number"
          data={comparison.name.endsWith(".state") ? END_STATES : []}
          value={comparison.value}
          readOnly={readOnly}
          onChange={(value) => enter({ ...comparison, value })}
        />
      </div>
      {toggle}
    </>
  );
}
