import { Decoration, MatchDecorator, ViewPlugin } from "@codemirror/view";

const matcher = new MatchDecorator({
  regexp: /\$\{\{.{0,500}?\}\}/g,
  decoration: Decoration.mark({ class: "cm-expression" }),
});

/** To YAML a `${{ }}` is text like any other, so it is tinted apart. */
export const expressionMarks = ViewPlugin.define(
  (view) => ({
    marks: matcher.createDeco(view),
    update(update) {
      this.marks = matcher.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);
