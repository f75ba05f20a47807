import { Autocomplete, type AutocompleteProps, MultiSelect } from "@mantine/core";
import { IconSelector } from "@tabler/icons-react";
import { useState } from "react";
import type { Offer } from "@/api/editor";
import { useForm, useOffers } from "../context";
import { itemsOf, textFor } from "../data";
import type { ControlProps } from "../entries";
import classes from "./controls.module.css";
import { useText } from "./useText";

// biome-ignore lint/suspicious/noTemplateCurlyInString: it is an expression of a flow
const COMPUTED_HINT = "To compute a person, type as in user:${{ inputs.manager }}";

export function OfferLine({ label, offers }: { label: string; offers: Offer[] }) {
  const offer = offers.find((candidate) => candidate.label === label);
  const note = offer?.detail === "role" ? offer.help : offer?.detail;
  return (
    <span className={classes.offer} title={offer?.help}>
      <span>{label}</span>
      <small>{note}</small>
    </span>
  );
}

/** Text with suggestions. Once it is one of them, the others show again below it, so that another can be chosen. */
export function Suggesting({ offers, ...props }: AutocompleteProps & { offers: Offer[]; value: string }) {
  const labels = offers.map(({ label }) => label);
  const typed = props.value.toLowerCase();
  const matching = labels.includes(props.value)
    ? [props.value, ...labels.filter((label) => label !== props.value)]
    : labels.filter((label) => label.toLowerCase().includes(typed));
  return (
    <Autocomplete
      data={matching}
      filter={({ options }) => options}
      renderOption={({ option }) => <OfferLine label={option.value} offers={offers} />}
      rightSection={!props.readOnly && <IconSelector size={14} aria-hidden />}
      rightSectionPointerEvents="none"
      comboboxProps={{ width: "max-content", position: "bottom-start", classNames: { dropdown: classes.suggestions } }}
      spellCheck={false}
      {...props}
    />
  );
}

/** Any name can be typed too, since an agent, a flow or a drive may be made later. */
export function Picker({ label, shape: _, ...field }: ControlProps) {
  const [focused, setFocused] = useState(false);
  const offers = useOffers(field.path, focused)?.values ?? [];
  const text = useText(field);
  return (
    <Suggesting
      {...text}
      aria-label={label}
      placeholder={text.placeholder || "Choose or type a name"}
      offers={offers}
      onFocus={() => setFocused(true)}
      onBlur={() => setFocused(false)}
    />
  );
}

export function ManyPicker({ shape: { item }, path, label, fallback }: ControlProps<"list">) {
  const { step, readOnly, get, set } = useForm();
  const [focused, setFocused] = useState(false);
  const offers = useOffers(path, focused)?.values ?? [];
  const chosen = [...new Set(itemsOf(get(path)).map(textFor))];
  const [typed, setTyped] = useState("");
  const computed = item.type === "template" && /^user:.*\$\{\{.*\}\}/.test(typed) ? [typed] : [];
  const needsOf = "hint" in item && item.hint === "step" ? step : undefined;

  function change(next: string[]) {
    if (!needsOf) return void set(path, next.length > 0 ? next : null);
    // Needs change as they do on the graph, where losing an approval is asked about.
    for (const need of next) if (!chosen.includes(need)) needsOf.connect(need);
    for (const need of chosen) if (!next.includes(need)) needsOf.disconnect(need);
  }

  const unset = fallback ? `${itemsOf(fallback).join(", ")} by default` : "None";
  return (
    <MultiSelect
      aria-label={label}
      searchable
      selectFirstOptionOnChange
      openOnFocus={false}
      placeholder={chosen.length === 0 ? unset : undefined}
      searchValue={typed}
      onSearchChange={setTyped}
      nothingFoundMessage={item.type === "template" ? COMPUTED_HINT : "Nothing to choose"}
      data={[...new Set([...offers.map((offer) => offer.label), ...computed, ...chosen])]}
      renderOption={({ option }) => <OfferLine label={option.value} offers={offers} />}
      hidePickedOptions
      value={chosen}
      readOnly={readOnly}
      onChange={change}
      onFocus={() => setFocused(true)}
      onBlur={() => setFocused(false)}
    />
  );
}
