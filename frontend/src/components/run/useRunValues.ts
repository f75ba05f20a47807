import { useState } from "react";
import type { Supply } from "@/api/artifacts";
import type { Artifact, AssetInput, Execution, Flow, Input } from "@/api/types";

/** It is asked for like an input. No input's key has a space. */
export const WORKTREE: AssetInput = {
  key: "Working tree",
  description: "Optional. The steps work in a copy of this folder, such as a checkout of your repository.",
  accepts: ["directory"],
};

/** What is filled in on a Run form, which starts as what an `earlier` execution was given. */
export function useRunValues(flow: Flow, earlier: Execution["spec"] | undefined) {
  // The key changes with the values, so sending the same form twice starts one execution.
  const [{ values, key }, setForm] = useState(() => ({ values: valuesOf(earlier), key: randomKey() }));

  function textFor({ name, default: fallback, choices }: Input): string {
    const value = values.get(name);
    // An earlier execution's choice may be gone from this version.
    return typeof value === "string" && (choices.length === 0 || choices.includes(value)) ? value : (fallback ?? "");
  }

  function assetFor({ key, accepts }: AssetInput): string | Supply {
    const value = values.get(key) ?? "";
    return accepts.includes(typeof value === "string" ? "text" : value.kind) ? value : "";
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

  function set(name: string, value: string | Supply) {
    setForm((form) => ({ values: new Map(form.values).set(name, value), key: randomKey() }));
  }

  return { textFor, assetFor, asStart, set };
}

function valuesOf(earlier: Execution["spec"] | undefined): Map<string, string | Supply> {
  const values = new Map<string, string | Supply>(Object.entries(earlier?.inputs ?? {}));
  for (const [name, artifact] of Object.entries(earlier?.assets ?? {})) values.set(name, supplyOf(artifact));
  if (earlier?.worktree) values.set(WORKTREE.key, supplyOf(earlier.worktree));
  return values;
}

function supplyOf({ id, kind, key, name, size }: Artifact): Supply {
  return { kind, name: name || key, size, reference: { artifact: id } };
}

/** crypto.randomUUID exists only on secure origins, and a console on plain http is not one. */
function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
