import { useFileDialog } from "@mantine/hooks";
import { useState } from "react";
import { readSource, SOURCE_FILES } from "./files";

/** `open` asks for a file, whose text goes to `onRead`. */
export function useImport(onRead: (source: string) => void) {
  const [error, setError] = useState<Error | null>(null);
  const { open } = useFileDialog({
    accept: SOURCE_FILES,
    multiple: false,
    resetOnOpen: true,
    onChange(files) {
      setError(null);
      if (files?.[0]) readSource(files[0]).then(onRead, setError);
    },
  });
  return { open, error, dismiss: () => setError(null) };
}
