import { useState } from "react";
import type { InputFile } from "@/api/artifacts";
import type { Artifact, AssetInput, Execution, Flow, Input } from "@/api/types";

/** The working tree is asked for like an input. No input's key has a space, so this key cannot clash. */
export const WORKTREE: AssetInput = {
  key: "Working tree",
  description: "Optional. The steps work in a copy of this folder, such as a checkout of your repository.",
  accepts: ["directory"],
};

/** What is filled in on a Run form, which starts as what an `earlier` execution was given. */
export function useRunValues(flow: Flow, earlier: Execution["spec"] | undefined) {
  // The key changes with the values, so sending the same form twice starts one execution.
  const [{ values, key }, setForm] = useState(() => ({ values: valuesOf(earlier), key: randomKey() }));

  function textFor({ name, default: fallback }: Input): string {
    const value = values.get(name);
    return typeof value === "string" ? value : (fallback ?? "");
  }

  /** Whether this version no longer offers what was chosen. Nothing is chosen in its place but by the person. */
  function isUnsettled(input: Input): boolean {
    return !takesText(input, textFor(input));
  }

  /** How what the flow takes differs from what the earlier execution was given, in words. */
  function changes(): string[] {
    if (!earlier || earlier.version === flow.version) return [];
    const given = valuesOf(earlier);
    const said = (value: string | InputFile) =>
      (typeof value === "string" ? value && `\`${value}\`` : value.name) || "empty";
    const assets = flow.takes_worktree ? [...flow.assets, WORKTREE] : flow.assets;
    const added = flow.inputs
      .filter(({ name }) => !given.has(name))
      .map((input) => `\`${input.name}\` is new${input.default ? `, and starts as ${said(input.default)}` : ""}.`);
    const altered = [...given].flatMap(([name, value]) => {
      const input = flow.inputs.find((each) => each.name === name);
      const asset = assets.find(({ key }) => key === name);
      if (!input && !asset) return `\`${name}\` is gone. It was ${said(value)}.`;
      const fits = input ? takesText(input, value) : asset?.accepts.includes(kindOf(value));
      return fits ? [] : `\`${name}\` can no longer be ${said(value)}.`;
    });
    return [
      ...altered,
      ...added,
      ...flow.assets.filter(({ key }) => !given.has(key)).map(({ key }) => `\`${key}\` is new.`),
    ];
  }

  function assetFor({ key, accepts }: AssetInput): string | InputFile {
    const value = values.get(key) ?? "";
    return accepts.includes(kindOf(value)) ? value : "";
  }

  function asStart() {
    const given = flow.inputs.filter((input) => textFor(input) !== "" || input.default);
    const assets = flow.assets.map((asset) => [asset.key, assetFor(asset)] as const);
    const inputs = Object.fromEntries([
      ...given.map((input) => [input.name, textFor(input)]),
      ...assets.map(([name, value]) => [name, typeof value === "string" ? value : value.reference]),
    ]);
    const tree = assetFor(WORKTREE);
    const worktree = flow.takes_worktree && typeof tree !== "string" ? tree.reference : undefined;
    return { flow: flow.metadata.name, version: flow.version, inputs, worktree, key };
  }

  function set(name: string, value: string | InputFile) {
    setForm((form) => ({ values: new Map(form.values).set(name, value), key: randomKey() }));
  }

  return { textFor, isUnsettled, changes, assetFor, asStart, set };
}

function takesText({ choices, default: fallback }: Input, value: string | InputFile): boolean {
  return typeof value === "string" && (choices.length === 0 || choices.includes(value) || !(value || fallback));
}

function kindOf(value: string | InputFile) {
  return typeof value === "string" ? "text" : value.kind;
}

function valuesOf(earlier: Execution["spec"] | undefined): Map<string, string | InputFile> {
  const values = new Map<string, string | InputFile>(Object.entries(earlier?.inputs ?? {}));
  for (const [name, artifact] of Object.entries(earlier?.assets ?? {})) values.set(name, inputFileOf(artifact));
  if (earlier?.worktree) values.set(WORKTREE.key, inputFileOf(earlier.worktree));
  return values;
}

function inputFileOf({ id, kind, key, name, size }: Artifact): InputFile {
  return { kind, name: name || key, size, reference: { artifact: id } };
}

/** crypto.randomUUID exists only on secure origins, and a console on plain http is not one. */
function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
