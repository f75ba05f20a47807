import { useState } from "react";
import { pack } from "@/api/bundles";
import { usePicker } from "@/lib/usePicker";
import { readSource, SOURCE_FILES } from "./files";
import { readProject } from "./projects";

/** `open` asks for a YAML file, and `openFolder` for a TOML flow's project. The source goes to `onRead`. */
export function useImport(onRead: (source: string) => void) {
  const [error, setError] = useState<Error | null>(null);

  function take(reading: Promise<string>) {
    setError(null);
    reading.then(onRead, setError);
  }

  return {
    open: usePicker({ accept: SOURCE_FILES }, ([file]) => take(readSource(file))),
    openFolder: usePicker({ directory: true }, (files) => take(readProject(files).then(pack))),
    error,
    dismiss: () => setError(null),
  };
}
