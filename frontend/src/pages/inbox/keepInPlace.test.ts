import { expect, test } from "vitest";
import { keepInPlace } from "./keepInPlace";

const list = (names: string) => [...names].map((name) => ({ name }));

test("the open request keeps its place when it leaves the list", () => {
  expect(keepInPlace(list("abc"), list("ac"), "b")).toEqual(list("abc"));
});

test("it goes once another is opened", () => {
  expect(keepInPlace(list("abc"), list("ac"), "c")).toEqual(list("ac"));
});

test("a request that was never in the list is not added", () => {
  expect(keepInPlace(list("ab"), list("ab"), "z")).toEqual(list("ab"));
});

test("it stays above the next one when those before it have left too", () => {
  expect(keepInPlace(list("abcd"), list("cd"), "b")).toEqual(list("bcd"));
  expect(keepInPlace(list("abcd"), list("zad"), "c")).toEqual(list("zacd"));
});
