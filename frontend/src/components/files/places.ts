import { useUrlState } from "@/lib/useUrlState";

export function pathIn(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

/** The query string that opens a folder, and one of its files. */
export function placeOf(folder: string, file?: string) {
  return { search: new URLSearchParams({ ...(folder && { folder }), ...(file && { file }) }).toString() };
}

export function usePlace() {
  const [{ folder = "", file }] = useUrlState<"folder" | "file">();
  return { folder, file };
}
