import createClient from "openapi-fetch";
import type { paths } from "./schema";
import type { Diagnostic, Problem } from "./types";

export const WS = "/api/v1/workspaces/{workspace}";

/** The server's refusal, in its own words. */
export class ApiError extends Error {
  readonly status: number;
  readonly diagnostics: Diagnostic[];

  constructor(status: number, problem: Partial<Problem>) {
    super(typeof problem.detail === "string" ? problem.detail : `The server answered with status ${status}.`);
    this.status = status;
    this.diagnostics = problem.diagnostics ?? [];
  }
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

class UnreachableError extends Error {}

/** Whether the same request may work in a while. A proxy answers with these statuses for a server that is down. */
export function isOutage(error: unknown): error is Error {
  return error instanceof UnreachableError || [502, 503, 504].some((status) => hasStatus(error, status));
}

/** `fetch`, with the CSRF token, that throws a readable error for anything but success. */
export async function send(request: Request): Promise<Response> {
  if (request.method !== "GET") {
    // Read each time, since signing in changes it.
    request.headers.set("X-CSRFToken", /(?:^|; )sayso_csrf=([^;]*)/.exec(document.cookie)?.[1] ?? "");
  }
  const response = await fetch(request).catch((cause) => {
    throw new UnreachableError("The server cannot be reached.", { cause });
  });
  // A proxy's error page is not JSON.
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => ({})));
  return response;
}

export const api = createClient<paths>({ fetch: send });

/** The body of an answer. There always is one, since `send` throws on failure. */
export async function body<Data>(answer: Promise<{ data?: Data }>): Promise<Data> {
  return (await answer).data as Data;
}
