import { useInfiniteQuery } from "@tanstack/react-query";
import { useWorkspace } from "@/workspace";
import { keys } from "./keys";
import { readRange } from "./ranges";

const PART_BYTES = 128 * 1024;

/** The start of a file, as far as it has been read. */
type FileText = { text: string; bytesRead: number; size: number };

/** A file's text, a part at a time, so that no size freezes the page. One that can change needs a `version`. */
export function useFileText(url: string, version?: string) {
  const { workspace } = useWorkspace();
  return useInfiniteQuery({
    queryKey: [...keys.workspace(workspace), "file", url, version],
    queryFn: ({ pageParam }) => readOn(url, pageParam),
    initialPageParam: new Blob(),
    getNextPageParam: ({ read, bytesRead, size }) => (bytesRead < size ? read : null),
    select: latest,
    staleTime: Number.POSITIVE_INFINITY,
    structuralSharing: false,
  });
}

function latest({ pages }: { pages: FileText[] }): FileText {
  return pages.reduce((_, page) => page);
}

async function readOn(url: string, before: Blob): Promise<FileText & { read: Blob }> {
  const { bytes, size } = await readRange(url, `${before.size}-${before.size + PART_BYTES - 1}`);
  const read = new Blob([before, bytes.slice()]);
  const text = await decode(read);
  // A part may end in the middle of a character.
  return { read, text: read.size < size ? text.replace(/\uFFFD$/, "") : text, bytesRead: read.size, size };
}

/** Unlike a TextDecoder, a FileReader obeys a byte order mark, so it reads UTF-16 too. */
function decode(content: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsText(content);
  });
}
