import type { Path, Shape } from "@/api/editor";
import { ChoicesControl } from "./controls/ChoicesControl";
import { ConditionControl } from "./controls/ConditionControl";
import { EitherControl } from "./controls/EitherControl";
import { ListControl } from "./controls/ListControl";
import { MapControl } from "./controls/MapControl";
import { NumberControl } from "./controls/NumberControl";
import { OnlyControl } from "./controls/OnlyControl";
import { ManyPicker, Picker } from "./controls/Pickers";
import { BooleanControl, ChoiceControl, TextControl, ValueNameControl } from "./controls/PlainControls";
import { RecordControl } from "./controls/RecordControl";
import { TemplateControl } from "./controls/TemplateControl";
import { TriggersControl } from "./controls/TriggersControl";
import { isMap, itemsOf } from "./data";
import { type ControlProps, entriesOf, hasPicker, isTrigger } from "./entries";

/** The control for a shape. Nothing here knows a field by name, so a field that the language gains just appears. */
export function Control({ shape, ...props }: ControlProps) {
  switch (shape.type) {
    case "text":
    case "name":
      if (shape.hint === "value_name") return <ValueNameControl shape={shape} {...props} />;
      return hasPicker(shape) ? <Picker shape={shape} {...props} /> : <TextControl shape={shape} {...props} />;
    case "template":
      if (shape.hint === "environment") return <Picker shape={shape} {...props} />;
      return <TemplateControl shape={shape} {...props} />;
    case "json":
      return <TemplateControl shape={shape} {...props} />;
    case "expression":
      return <ConditionControl shape={shape} {...props} />;
    case "number":
      return <NumberControl shape={shape} {...props} />;
    case "boolean":
      return shape.only ? <OnlyControl only={shape.only} {...props} /> : <BooleanControl shape={shape} {...props} />;
    case "choice":
      return <ChoiceControl shape={shape} {...props} />;
    case "list":
      if (shape.item.type === "choice") return <ChoicesControl choices={shape.item.choices} {...props} />;
      if (isTrigger(shape.item)) return <TriggersControl fields={shape.item.fields} {...props} />;
      return hasPicker(shape.item) ? <ManyPicker shape={shape} {...props} /> : <ListControl shape={shape} {...props} />;
    case "map":
      return <MapControl shape={shape} {...props} />;
    case "record":
      return <RecordControl shape={shape} {...props} />;
    case "either":
      return <EitherControl shape={shape} {...props} />;
    case "step":
      return null;
  }
}

/** The paths of the fields inside a value, which show their own problems. */
export function partsOf(shape: Shape, path: Path, value: unknown): Path[] {
  if (shape.type === "record" || (shape.type === "either" && isMap(value)))
    return entriesOf(shape.fields, path).map((entry) => entry.path);
  return shape.type === "list"
    ? itemsOf(value).flatMap((item, index) => partsOf(shape.item, [...path, index], item))
    : [];
}
