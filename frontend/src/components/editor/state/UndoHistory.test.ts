import { expect, test } from "vitest";
import { UndoHistory } from "./UndoHistory";

const draft = (source: string, baseVersion = 1) => ({ source, baseVersion });

test("a burst of typing is one step, which a pause or another change ends", () => {
  const history = new UndoHistory();
  history.record(draft(""), "typing", 0);
  history.record(draft("a"), "typing", 500);
  history.record(draft("ab"), "typing", 5000);
  history.record(draft("abc"), undefined, 5001);
  history.record(draft("abc+"), undefined, 5002);

  const steps = [1, 2, 3, 4].map(() => history.undo(draft("present")).source);
  expect(steps).toEqual(["abc+", "abc", "ab", ""]);
  expect(history.canUndo).toBe(false);
});

test("what was undone can be redone until something else changes", () => {
  const history = new UndoHistory();
  history.record(draft("a"));
  expect(history.redo(history.undo(draft("b")))).toEqual(draft("b"));

  history.record(history.undo(draft("b")));
  expect(history.redo(draft("c"))).toEqual(draft("c"));
});

test("undoing a merge brings the conflict back, and undoing past a save stops at the merge", () => {
  const history = new UndoHistory();
  history.record(draft("mine", 1));
  expect(history.undo(draft("merged", 2))).toEqual(draft("mine", 1));

  history.record(draft("mine", 1));
  history.record(draft("merged", 2));
  history.rebase(2, 3);
  expect(history.undo(draft("saved", 3))).toEqual(draft("merged", 3));
  expect(history.canUndo).toBe(false);
});
