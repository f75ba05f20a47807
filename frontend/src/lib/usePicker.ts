import { useFileDialog } from "@mantine/hooks";

type Options = { accept?: string; directory?: boolean };

/** Gives a function that asks for one file, or for all the files of one folder. */
export function usePicker(options: Options, onPick: (files: [File, ...File[]]) => void): () => void {
  return useFileDialog({
    ...options,
    multiple: false,
    resetOnOpen: true,
    onChange(files) {
      const [first, ...rest] = files ?? [];
      if (first) onPick([first, ...rest]);
    },
  }).open;
}
