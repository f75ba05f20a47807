import type { Draft } from "./drafts";

const DEPTH = 200;
const BURST_MS = 1000;

/** The one history of all views. It holds whole drafts, so that undoing gives back every byte. */
export class UndoHistory {
  #done: Draft[] = [];
  #undone: Draft[] = [];
  #burst: { name: string | undefined; at: number } | undefined;

  get canUndo() {
    return this.#done.length > 0;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  /** Notes the draft that a change replaces. Changes of one `burst` that follow closely are undone together. */
  record(replaced: Draft, burst?: string, now = Date.now()) {
    const continues = burst !== undefined && burst === this.#burst?.name && now - this.#burst.at < BURST_MS;
    if (!continues) this.#done = [...this.#done.slice(1 - DEPTH), replaced];
    this.#undone = [];
    this.#burst = { name: burst, at: now };
  }

  undo(present: Draft): Draft {
    return this.#move(present, this.#done, this.#undone);
  }

  redo(present: Draft): Draft {
    return this.#move(present, this.#undone, this.#done);
  }

  /**
   * After a save of a draft of version `from`, going back changes the saved version, and is no conflict with it.
   * A draft of another version lacks what someone else has saved since, so the history ends before it.
   */
  rebase(from: number, to: number) {
    const rebased = (drafts: Draft[]) =>
      drafts.filter(({ baseVersion }) => baseVersion === from).map(({ source }) => ({ source, baseVersion: to }));
    this.#done = rebased(this.#done);
    this.#undone = rebased(this.#undone);
    this.#burst = undefined;
  }

  #move(present: Draft, from: Draft[], to: Draft[]): Draft {
    const next = from.pop();
    if (next) to.push(present);
    this.#burst = undefined;
    return next ?? present;
  }
}
