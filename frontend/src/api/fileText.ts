import { useInfiniteQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { keys } from "./keys";
import { type Part, readRange } from "./ranges";

const PART_BYTES = 128 * 1024;

/** The start of a file, as far as it has been read. */
type FileText = { text: string; bytesRead: number; size: number };

/** A file's text, a part at a time, so that no size freezes the page. One that can change needs a `version`. */
export function useFileText(url: string, version?: string) {
  const { workspace } = useWorkspace();
  return useInfiniteQuery({
    queryKey: [...keys.workspace(workspace), "file", url, version],
    queryFn: ({ pageParam }) => readRange(url, `${pageParam}-${pageParam + PART_BYTES - 1}`),
    initialPageParam: 0,
    getNextPageParam: ({ start, size }) => (start + PART_BYTES < size ? start + PART_BYTES : null),
    select: decode,
    staleTime: Number.POSITIVE_INFINITY,
    structuralSharing: false,
  });
}

function decode({ pages }: { pages: Part[] }): FileText {
  const size = pages.at(-1)?.size ?? 0;
  const decoder = new TextDecoder();
  // As a stream, since a part may end in the middle of a character.
  const texts = pages.map(({ start, bytes }) => decoder.decode(bytes, { stream: start + bytes.length < size }));
  return { text: texts.join(""), bytesRead: Math.min(size, pages.length * PART_BYTES), size };
}
