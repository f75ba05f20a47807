import { useState } from "react";
import { pack } from "@/api/bundles";
import { projectLayout } from "@/api/editor";
import { usePicker } from "@/lib/usePicker";
import { useWorkspace } from "@/workspace";
import { readSource, SOURCE_FILES } from "./files";
import { readProject } from "./projects";

/** `open` asks for a YAML file, and `openFolder` for a TOML flow's project. The source goes to `onRead`. */
export function useImport(onRead: (source: string) => void) {
  const { workspace } = useWorkspace();
  const [error, setError] = useState<Error | null>(null);

  function take(reading: Promise<string>) {
    setError(null);
    reading.then(onRead, setError);
  }

  async function readFolder(files: File[]) {
    return pack(await readProject(files, await projectLayout(workspace)));
  }

  return {
    open: usePicker({ accept: SOURCE_FILES }, ([file]) => take(readSource(file))),
    openFolder: usePicker({ directory: true }, (files) => take(readFolder(files))),
    error,
    dismiss: () => setError(null),
  };
}
