import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colors = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: tags.string, color: "var(--success)" },
  { tag: [tags.labelName, tags.typeName, tags.keyword], color: "var(--attention)" },
  { tag: [tags.punctuation, tags.meta], color: "var(--text-dim)" },
  { tag: tags.comment, color: "var(--text-dim)", fontStyle: "italic" },
]);

export const yamlEditing = [
  yaml(),
  syntaxHighlighting(colors),
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  bracketMatching(),
  history(),
  search({ top: true }),
  EditorView.lineWrapping,
  // Escape and then Tab leaves the editor.
  keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap, indentWithTab]),
];
