import { expect, test, vi } from "vitest";
import { ApiError } from "@/api/client";
import type { Edit, Edited } from "@/api/editor";
import { EditQueue } from "./EditQueue";

const set = (value: string, id = "a"): Edit[] => [{ op: "set", id, path: ["field"], value }];

/** A queue whose server answers when told to, by appending the value that is set. */
function scene() {
  const text = { source: "text" };
  const requests: { source: string; edits: Edit[]; answer: () => void; refuse: (error: Error) => void }[] = [];
  const queue = new EditQueue({
    read: () => text.source,
    write: (source) => Object.assign(text, { source }),
    edit: (source, edits) =>
      new Promise((resolve, refuse) => {
        const added = edits.map((edit) => (edit.op === "set" ? edit.value : edit.op));
        const answer = () => resolve({ source: [source, ...added].join(" ") } as Edited);
        requests.push({ source, edits, answer, refuse });
      }),
  });
  const request = (index: number) => vi.waitUntil(() => requests[index], { interval: 1, timeout: 4000 });
  return { text, queue, requests, request };
}

test("an edit is made again if the text changed before its answer came", async () => {
  const { text, queue, request } = scene();
  const applied = queue.apply(set("edit"));
  text.source = "text typed";
  (await request(0)).answer();
  (await request(1)).answer();

  expect(await applied).toBe(true);
  expect(text.source).toBe("text typed edit");
});

test("of a field's values only the newest is sent, and to the text from before the first", async () => {
  const { text, queue, requests, request } = scene();
  for (const value of ["x", "xy", "xyz"]) void queue.apply(set(value), { burst: "field" });
  (await request(0)).answer();
  (await request(1)).answer();
  await queue.settled();

  expect(requests).toHaveLength(2);
  expect(text.source).toBe("text xyz");
});

test("typing between two values of a field is kept", async () => {
  const { text, queue, request } = scene();
  void queue.apply(set("x"), { burst: "field" });
  (await request(0)).answer();
  await queue.settled();
  text.source += " typed";
  void queue.apply(set("xy"), { burst: "field" });

  expect((await request(1)).source).toBe("text x typed");
});

test("a waiting edit follows its step to a new id", async () => {
  const { queue, request } = scene();
  void queue.apply([{ op: "rename_step", id: "a", to: "b" }]);
  void queue.apply([...set("x"), { op: "connect", from: "first", to: "a" }]);
  (await request(0)).answer();

  expect((await request(1)).edits).toEqual([...set("x", "b"), { op: "connect", from: "first", to: "b" }]);
});

test("so does a step that is added after it", async () => {
  const { queue, request } = scene();
  const adding = (after: string): Edit[] => [{ op: "add_step", step: { id: "new", needs: [after] }, after }];
  void queue.apply([{ op: "rename_step", id: "a", to: "b" }]);
  void queue.apply(adding("a"));
  (await request(0)).answer();

  expect((await request(1)).edits).toEqual(adding("b"));
});

test("a refused or declined edit changes nothing and holds up no other", async () => {
  const { text, queue, request } = scene();
  const outcomes = [queue.apply(set("x")), queue.apply(set("y"), { accept: () => false }), queue.apply(set("z"))];
  (await request(0)).refuse(new Error("No."));
  (await request(1)).answer();
  (await request(2)).answer();

  expect(await Promise.all(outcomes)).toEqual([false, false, true]);
  expect(text.source).toBe("text z");
  expect(queue.getState()).toEqual({ waiting: [], refusal: new Error("No."), isCutOff: false });
});

test("an edit waits for a server that is away", async () => {
  const { text, queue, request } = scene();
  const applied = queue.apply(set("x"));
  (await request(0)).refuse(new ApiError(502, {}));
  const again = await request(1);
  expect(queue.getState()).toEqual({ waiting: set("x"), refusal: null, isCutOff: true });
  again.answer();

  expect([await applied, text.source, queue.getState().isCutOff]).toEqual([true, "text x", false]);
});

test("an edit that was given up never reaches the text", async () => {
  const { text, queue, request } = scene();
  const outcomes = [queue.apply(set("x"))];
  queue.clear();
  outcomes.push(queue.apply(set("y")));
  (await request(0)).answer();
  (await request(1)).answer();

  expect([await Promise.all(outcomes), text.source]).toEqual([[false, true], "text y"]);
});
