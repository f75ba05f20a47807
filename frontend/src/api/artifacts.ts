import { useIsMutating, useMutation, useQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { api, body, WS } from "./client";
import { keys } from "./keys";
import type { components } from "./schema";
import type { Artifact } from "./types";

export type ArtifactEntry = components["schemas"]["Entry"];
export type Reference = NonNullable<components["schemas"]["StartBody"]["worktree"]>;
/** A file or a folder that the server holds, and that a start can name. */
export type InputFile = Pick<Artifact, "kind" | "name" | "size"> & { reference: Reference };
/** A folder's content is an archive, which may take a while to make. */
export type PendingUpload = Pick<Artifact, "kind" | "name"> & { content: () => Blob | Promise<Blob> };

const NEVER_CHANGES = { staleTime: Number.POSITIVE_INFINITY };

export function useArtifactEntries(artifact: number, path: string) {
  const { workspace } = useWorkspace();
  const params = { path: { workspace, artifact }, query: { path } };
  return useQuery({
    queryKey: [...keys.workspace(workspace), "artifact", artifact, "entries", path],
    queryFn: () => body(api.GET(`${WS}/artifacts/{artifact}/entries`, { params })),
    ...NEVER_CHANGES,
  });
}

export function useArtifactChanges(artifact: number, since: number) {
  const { workspace } = useWorkspace();
  const params = { path: { workspace, artifact }, query: { since } };
  return useQuery({
    queryKey: [...keys.workspace(workspace), "artifact", artifact, "changes", since],
    queryFn: () => body(api.GET(`${WS}/artifacts/{artifact}/changes`, { params })),
    ...NEVER_CHANGES,
  });
}

const UPLOADS = { mutationKey: ["upload"] };

export function useIsUploading(): boolean {
  return useIsMutating(UPLOADS) > 0;
}

export function useUpload() {
  const { workspace } = useWorkspace();
  return useMutation({
    ...UPLOADS,
    async mutationFn({ kind, name, content }: PendingUpload): Promise<InputFile> {
      const bytes = await content();
      const { upload, size } = await body(
        api.POST(`${WS}/uploads`, {
          params: { path: { workspace }, query: { kind, name } },
          headers: { "Content-Type": "application/octet-stream" },
          body: "",
          bodySerializer: () => bytes,
        }),
      );
      return { kind, name, size, reference: { upload } };
    },
  });
}
