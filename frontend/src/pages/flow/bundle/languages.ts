import { markdownLanguage } from "@codemirror/lang-markdown";
import { indentUnit, StreamLanguage } from "@codemirror/language";
import { python } from "@codemirror/legacy-modes/mode/python";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { type Extension, Prec } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { textEditing } from "@/components/editor/text/extensions";

const LANGUAGES = new Map<string | undefined, Extension>([
  ["toml", StreamLanguage.define(toml)],
  ["md", markdownLanguage],
  ["py", [StreamLanguage.define(python), Prec.high(indentUnit.of("    "))]],
  ["sh", StreamLanguage.define(shell)],
]);

export function extensionsFor(path: string): Extension {
  return [
    textEditing,
    LANGUAGES.get(path.split(".").at(-1)) ?? [],
    EditorView.contentAttributes.of({ "aria-label": path }),
  ];
}
