import { Control } from "../Control";
import { useForm } from "../context";
import { itemsOf, textFor } from "../data";
import { blankOf, type ControlProps } from "../entries";
import { Row, Rows } from "./Rows";

export function ListControl({ shape, path, label }: ControlProps<"list">) {
  const form = useForm();
  const value = form.get(path);
  const items = itemsOf(value);
  // A single value that stands for the list is changed where it is, and stays one.
  const pathOf = (index: number) => (Array.isArray(value) ? [...path, index] : path);
  const texts = ["text", "name", "template"].includes(shape.item.type) ? items.map(textFor) : undefined;
  const hasRoom = items.length < (shape.max_items ?? Number.POSITIVE_INFINITY);

  return (
    <Rows
      label={label}
      texts={texts}
      onAdd={hasRoom ? () => form.set([...path, items.length], blankOf(shape.item)) : undefined}
    >
      {items.map((_, index) => {
        const itemLabel = `${label} ${index + 1}`;
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: an item is known only by its place in the list
          <Row key={index} label={itemLabel} onRemove={() => form.set(pathOf(index), null)}>
            <Control shape={shape.item} path={pathOf(index)} label={itemLabel} essential />
          </Row>
        );
      })}
    </Rows>
  );
}
