import { markdownLanguage } from "@codemirror/lang-markdown";
import { StreamLanguage } from "@codemirror/language";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { textEditing } from "@/components/editor/text/extensions";

const LANGUAGES = new Map<string | undefined, Extension>([
  ["toml", StreamLanguage.define(toml)],
  ["md", markdownLanguage],
  ["sh", StreamLanguage.define(shell)],
]);

export function extensionsFor(path: string): Extension {
  return [
    textEditing,
    LANGUAGES.get(path.split(".").at(-1)) ?? [],
    EditorView.contentAttributes.of({ "aria-label": path }),
  ];
}
