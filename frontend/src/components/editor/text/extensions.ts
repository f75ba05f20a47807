import { defaultKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { expressionMarks } from "./expressionMarks";
import { wrapping } from "./wrapping";

const colors = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: [tags.heading, tags.strong], fontWeight: "600" },
  { tag: [tags.string, tags.monospace], color: "var(--success)" },
  { tag: [tags.labelName, tags.typeName, tags.keyword, tags.atom], color: "var(--attention)" },
  { tag: [tags.punctuation, tags.meta], color: "var(--text-dim)" },
  { tag: tags.comment, color: "var(--text-dim)", fontStyle: "italic" },
]);

/** There is no history among these, since the editor has one for all its views. */
export const textEditing = [
  syntaxHighlighting(colors),
  expressionMarks,
  wrapping,
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  bracketMatching(),
  drawSelection(),
  search({ top: true }),
  // Said outright, since checkers do not take editable text for a stop of the Tab key.
  EditorView.contentAttributes.of({ tabindex: "0" }),
  // Escape and then Tab leaves the editor.
  keymap.of([...defaultKeymap, ...searchKeymap, ...lintKeymap, indentWithTab]),
];
