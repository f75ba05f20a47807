import { useWorkspace } from "@/workspace";
import type { AttemptId } from "./types";

/** The addresses of what steps wrote. These are read by range, shown or downloaded, and never parsed as JSON. */
export function useContentUrls() {
  const { workspace } = useWorkspace();
  const url = (...parts: string[]) => `/api/v1/workspaces/${[workspace, ...parts].map(encodeURIComponent).join("/")}`;
  const ofAttempt = ({ execution, step, n, item }: AttemptId, part: string) =>
    `${url("flow-executions", execution, "steps", step, part)}?attempt=${n}${item ? `&item=${item}` : ""}`;

  return {
    log: (attempt: AttemptId) => ofAttempt(attempt, "logs"),
    answer: (attempt: AttemptId) => ofAttempt(attempt, "answer"),
    json: (attempt: AttemptId) => ofAttempt(attempt, "json"),
    driveFile: (drive: string, path: string) => url("drives", drive, "files", ...path.split("/")),
    flowFile: (execution: string, path: string) => url("flow-executions", execution, "files", ...path.split("/")),
    workingTree: (execution: string) => url("flow-executions", execution, "files.zip"),
    published: (execution: string, path: string) => url("flow-executions", execution, "artifacts", ...path.split("/")),
    allPublished: (execution: string) => url("flow-executions", execution, "artifacts.zip"),
    artifact: (id: number, part: "content" | "download", path = "") =>
      `${url("artifacts", String(id), part)}?${new URLSearchParams({ path })}`,
    receipt: (run: string) => url("receipts", run),
    attachment: (request: string, path: string) => url("approvals", request, "files", ...path.split("/")),
  };
}
