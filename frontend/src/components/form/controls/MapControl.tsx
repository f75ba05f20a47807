import { Text } from "@mantine/core";
import { Control } from "../Control";
import { useForm, useOffers } from "../context";
import { freeName, mapOf } from "../data";
import { blankOf, type ControlProps, NEW_KEY } from "../entries";
import classes from "./controls.module.css";
import { NameInput } from "./NameInput";
import { Row, Rows } from "./Rows";

/** Names with their values. Where the names are given, as a child flow's inputs are, each has its row. */
export function MapControl({ shape, path, label }: ControlProps<"map">) {
  const form = useForm();
  const entries = Object.entries(mapOf(form.get(path)));
  const names = entries.map(([name]) => name);
  const given = useOffers(path, shape.hint !== null)?.keys ?? [];
  const own = names.filter((name) => !given.some((offer) => offer.label === name));

  const add = () => form.set([...path, freeName(NEW_KEY, names, "_")], blankOf(shape.value));
  const rename = (from: string, to: string) =>
    form.set(path, Object.fromEntries(entries.map(([name, value]) => [name === from ? to : name, value])));

  return (
    <Rows label={label} onAdd={shape.hint ? undefined : add}>
      {given.map(({ label: name, detail, help }) => (
        <Row key={name} label={name}>
          <div className={classes.given}>
            <code>{name}</code> <small>{help ? `${detail} · ${help}` : detail}</small>
            <Control shape={shape.value} path={[...path, name]} label={`${label}: ${name}`} essential={false} />
          </div>
        </Row>
      ))}
      {own.map((name, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row keeps its focus while its name changes
        <Row key={index} label={`${label}: ${name}`} onRemove={() => form.set([...path, name], null)}>
          <NameInput
            className={classes.key}
            aria-label={`${label}: name ${index + 1}`}
            shape={shape.key}
            value={name}
            taken={names}
            onCommit={(to) => rename(name, to)}
          />
          <Control shape={shape.value} path={[...path, name]} label={`${label}: ${name}`} essential />
        </Row>
      ))}
      {shape.hint && given.length + own.length === 0 && (
        <Text size="sm" c="dimmed">
          None to fill in.
        </Text>
      )}
    </Rows>
  );
}
