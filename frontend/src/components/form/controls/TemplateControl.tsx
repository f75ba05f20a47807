import type { EditorState } from "@codemirror/state";
import { ActionIcon, Menu } from "@mantine/core";
import { useCallbackRef, useFocusWithin } from "@mantine/hooks";
import { IconBraces } from "@tabler/icons-react";
import { useEffect, useRef, useState } from "react";
import { textOf } from "@/components/editor/text/sourceText";
import { useCodeMirror } from "@/components/editor/text/useCodeMirror";
import { useForm, useOffers } from "../context";
import { isMap } from "../data";
import type { ControlProps } from "../entries";
import classes from "./controls.module.css";
import { OfferLine } from "./Pickers";
import { completeAgain, templateEditing, writeName } from "./templateEditing";
import { useText } from "./useText";

/** Text that can hold values of the flow, which are completed as they are typed or picked from a menu. */
export function TemplateControl({ shape, label, ...field }: ControlProps) {
  const { value: text, readOnly, onChange } = useText(field);
  // JSON that is written as a map is shown as the text which means the same, and is saved so once it is changed.
  const written = useForm().get(field.path);
  const value = shape.type === "json" && isMap(written) ? JSON.stringify(written, null, 2) : text;
  const { ref, focused } = useFocusWithin<HTMLDivElement>();
  const [picking, setPicking] = useState(false);
  const offers = useOffers(field.path, focused || picking)?.names ?? [];
  const askedAt = useRef<EditorState>(undefined);
  const names = useCallbackRef((state: EditorState) => {
    askedAt.current = state;
    return offers;
  });
  const currentLabel = useCallbackRef(() => label);
  const bare = shape.type === "expression";

  const { parent, view } = useCodeMirror({
    text: textOf(value),
    readOnly,
    extensions: () => templateEditing({ label: currentLabel, bare, names }),
    onUpdate: ({ docChanged, state }) => docChanged && onChange(state.doc.toString()),
  });

  // On a slow connection, the names come after the keys that asked for them.
  const offered = offers.map((offer) => offer.label).join();
  useEffect(() => {
    if (offered && view && askedAt.current) completeAgain(view, askedAt.current);
  }, [offered, view]);

  function insert(name: string) {
    if (!view) return;
    // Where no cursor was ever put, the value goes at the end, as a word of its own.
    if (view.state.selection.main.to === 0) {
      const [from, insert] = [view.state.doc.length, /\S$/.test(value) ? " " : ""];
      view.dispatch({ changes: { from, insert }, selection: { anchor: from + insert.length } });
    }
    writeName(view, name, bare, view.state.selection.main);
    view.focus();
  }

  const isCode = bare || shape.type === "json" || ("hint" in shape && shape.hint === "shell");
  return (
    <div ref={ref} className={classes.template} data-code={isCode || undefined}>
      <div ref={parent} />
      {!readOnly && !(shape.type === "json" && shape.text.type === "text") && (
        <Menu opened={picking} onChange={setPicking} position="bottom-end" returnFocus={false}>
          <Menu.Target>
            <ActionIcon size="sm" aria-label={`Insert a value into ${label}`} title="Insert a value">
              <IconBraces size={14} aria-hidden />
            </ActionIcon>
          </Menu.Target>
          <Menu.Dropdown className={classes.values}>
            <Menu.Label>Insert a value</Menu.Label>
            {offers.map((offer) => (
              <Menu.Item key={offer.label} onClick={() => insert(offer.label)}>
                <OfferLine label={offer.label} offers={offers} />
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      )}
    </div>
  );
}
