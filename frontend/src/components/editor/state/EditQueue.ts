import { isOutage } from "@/api/client";
import type { Edit, Edited } from "@/api/editor";

const RETRY_MS = 1000;

type Surroundings = {
  read: () => string;
  write: (source: string, burst: string | undefined) => void;
  edit: (source: string, edits: Edit[]) => Promise<Edited>;
};

type Options = {
  /** Names the field being typed in. Its newest value takes the place of those before it. */
  burst?: string;
  /** Sees the answer first, and may keep it out of the text. */
  accept?: (answer: Edited) => boolean;
};

type Job = Options & { edits: Edit[]; done: (applied: boolean) => void };

type QueueState = { waiting: Edit[]; refusal: Error | null; isCutOff: boolean };

/** Has the server make edits one at a time, each to the newest text. While it is away, they wait for it. */
export class EditQueue {
  readonly #around: Surroundings;
  readonly #listeners = new Set<() => void>();
  #jobs: Job[] = [];
  #state: QueueState = { waiting: [], refusal: null, isCutOff: false };
  #last: { burst: string | undefined; before: string; after: string } | undefined;
  #drained = Promise.resolve();

  constructor(surroundings: Surroundings) {
    this.#around = surroundings;
  }

  getState = () => this.#state;

  subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  /** Resolves when no edit waits. */
  settled = () => this.#drained;

  dismissRefusal = () => this.#announce(null);

  /** Gives up the edits that wait. */
  clear() {
    for (const job of this.#jobs.splice(0)) job.done(false);
    this.#jobs = [];
    this.#announce(null, false);
  }

  /** Resolves to whether the edits reached the text. */
  apply = (edits: Edit[], options: Options = {}): Promise<boolean> =>
    new Promise((done) => {
      const unsent = this.#jobs.length > 1;
      if (unsent && options.burst && this.#jobs.at(-1)?.burst === options.burst) this.#jobs.pop()?.done(false);
      this.#jobs.push({ ...options, edits, done });
      this.#announce(null);
      if (this.#jobs.length === 1) this.#drained = this.#drain();
    });

  async #drain() {
    const jobs = this.#jobs;
    for (let job = jobs[0]; job; job = jobs[0]) {
      const source = this.#around.read();
      // Starting each time from before the burst, a half-typed value leaves no trace: no quotes, no lost comment.
      const before =
        job.burst && this.#last?.burst === job.burst && this.#last.after === source ? this.#last.before : source;
      const answer = await this.#around.edit(before, job.edits).catch((error: Error) => error);
      if (jobs[0] !== job) return;
      if (isOutage(answer)) {
        this.#announce(null, true);
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
        continue;
      }
      // Someone typed meanwhile, so the answer is about an older text.
      if (this.#around.read() !== source) continue;

      jobs.shift();
      const applied = !(answer instanceof Error) && (job.accept?.(answer) ?? true);
      if (applied) {
        this.#last = { burst: job.burst, before, after: answer.source };
        for (const waiting of jobs) waiting.edits = job.edits.reduce(followRename, waiting.edits);
        this.#around.write(answer.source, job.burst);
      }
      this.#announce(answer instanceof Error ? answer : this.#state.refusal, false);
      job.done(applied);
    }
  }

  #announce(refusal: Error | null, isCutOff = this.#state.isCutOff) {
    this.#state = { waiting: this.#jobs.flatMap((job) => job.edits), refusal, isCutOff };
    for (const listener of this.#listeners) listener();
  }
}

/** Edits that were asked for while a step still had its old id. */
function followRename(edits: Edit[], done: Edit): Edit[] {
  if (done.op !== "rename_step") return edits;
  const renamed = <Id>(id: Id) => (id === done.id ? done.to : id);
  return edits.map((edit) => {
    if (edit.op === "add_step") {
      const { needs } = edit.step;
      const step = Array.isArray(needs) ? { ...edit.step, needs: needs.map(renamed) } : edit.step;
      return { ...edit, step, after: renamed(edit.after) };
    }
    if ("from" in edit) return { ...edit, from: renamed(edit.from), to: renamed(edit.to) };
    return edit.id ? { ...edit, id: renamed(edit.id) } : edit;
  });
}
