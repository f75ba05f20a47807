/** Completion and help on hover. What they say comes from the server. */
import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionSource,
} from "@codemirror/autocomplete";
import { type Extension, Prec } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap } from "@codemirror/view";
import type { LanguageServer, Offer } from "@/api/editor";
import classes from "./assistance.module.css";
import { positionOf, rangeOf } from "./sourceText";

/** What comes just before a place where a list is welcome unasked: a word, a key, or an opening. */
const INVITATION = /[\w.-]|(?::|,|\$\{\{|&&|\|\|) |[[(]/;

export function completing(source: CompletionSource): Extension {
  return [
    autocompletion({
      override: [source],
      icons: false,
      // A key calls for its value next.
      activateOnCompletion: ({ apply }) => typeof apply === "string" && apply.endsWith(": "),
    }),
    Prec.high(keymap.of([{ key: "Tab", run: acceptCompletion }])),
    EditorView.editorAttributes.of({ class: classes.assisted ?? "" }),
  ];
}

export function completionOf(offer: Offer, apply: Completion["apply"]): Completion {
  return { label: offer.label, detail: offer.detail, apply, info: offer.help ? () => helpCard(offer) : undefined };
}

export function yamlAssistance(server: LanguageServer): Extension {
  async function complete(context: CompletionContext) {
    const { doc } = context.state;
    if (!context.explicit && !context.matchBefore(INVITATION)) return null;
    // The footer says so when the server cannot be asked.
    const found = await server.complete(doc.toString(), positionOf(doc, context.pos)).catch(() => null);
    if (!found) return null;

    const { from, to } = rangeOf(doc, found.span);
    // With the word complete, Enter should start a new line.
    const options = found.items.map((item) => completionOf(item, item.text));
    const isDone = (word: string) => found.items.some(({ text }) => text === word);
    if (!context.explicit && isDone(doc.sliceString(from, to))) return null;
    return { from, to, options, validFor: (word: string) => /^[\w.:-]*$/.test(word) && !isDone(word) };
  }

  const help = hoverTooltip(
    async ({ state: { doc } }, offset) => {
      const found = (await server.hover(doc.toString(), positionOf(doc, offset)).catch(() => null))?.hover;
      if (!found) return null;
      const { from, to } = rangeOf(doc, found.span);
      return { pos: from, end: to, above: true, create: () => ({ dom: helpCard(found) }) };
    },
    { hideOnChange: true },
  );

  return [completing(complete), help];
}

function helpCard({ label, detail, help }: Offer): HTMLElement {
  const sentences = help.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? element("code", part) : part));
  const card = element("div", element("header", element("code", label), detail), ...sentences);
  card.className = classes.help ?? "";
  return card;
}

function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}
