import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import {
  Decoration,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  MatchDecorator,
  ViewPlugin,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colors = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: tags.string, color: "var(--success)" },
  { tag: [tags.labelName, tags.typeName, tags.keyword], color: "var(--attention)" },
  { tag: [tags.punctuation, tags.meta], color: "var(--text-dim)" },
  { tag: tags.comment, color: "var(--text-dim)", fontStyle: "italic" },
]);

const expressionMatcher = new MatchDecorator({
  regexp: /\$\{\{.{0,500}?\}\}/g,
  decoration: Decoration.mark({ class: "cm-expression" }),
});

/** To YAML a `${{ }}` is text like any other, so it is tinted apart. */
const expressions = ViewPlugin.define(
  (view) => ({
    marks: expressionMatcher.createDeco(view),
    update(update) {
      this.marks = expressionMatcher.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

export const yamlEditing = [
  yaml(),
  syntaxHighlighting(colors),
  expressions,
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  bracketMatching(),
  history(),
  search({ top: true }),
  // Escape and then Tab leaves the editor.
  keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap, indentWithTab]),
];
