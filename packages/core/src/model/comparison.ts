// Expected against stored, exactly as TensorFlow would compare them. Nothing here guesses.

import { elementCount } from "../base/dtypes.js";
import { OBJECT_GRAPH_KEY } from "./object-graph.js";
import { CONFIG_ATTRIBUTE } from "./object-keys.js";
import type { ObjectValue } from "./object-values.js";
import type { Extent } from "./slices.js";
import type { StoredTensor, TensorStore } from "./store.js";

/** What TensorFlow does when the stored shape is another. */
export type ShapeRule =
  | "must-match"
  /** `reshape=True`: only the number of elements must agree. */
  | "same-count"
  /** Nothing is raised, and the variable takes the stored shape. */
  | "overwritten"
  /** A table, an iterator or a variable of unknown rank. */
  | "any";

/** One value that the program wants from the checkpoint. */
export interface Wanted {
  key: string;
  /** The key as people read it, where keys are not made for them. */
  label?: string;
  dtype: string;
  shape: number[] | null;
  shapeRule: ShapeRule;
  /** The name of the variable that receives it. */
  variable?: string;
  /** Its place in the order that the program made its variables, where that is known. */
  order?: number;
  /** The parts in which it is read, where that is known; none if it is read whole. */
  slices?: Extent[][];
  /** Rows are looked up in it. */
  isEmbedding?: boolean;
}

export interface ComparedKey {
  wanted: Wanted;
  /** Under another key where an alias or a name fallback leads there. */
  stored: StoredTensor | undefined;
  status: "match" | "missing" | "shape" | "dtype";
  /** For a "dtype" row whose type is the same: TensorFlow cannot regroup slices of this type. */
  unsliceable?: boolean;
}

/** Weights of a live layer that no restore reaches. */
export interface Untracked {
  /** The layer's path, and its attributes that are containers of layers. */
  owner: string[];
  holders: string[];
  weights: string[];
}

export interface Comparison {
  /** "paths" lead through the program's objects, so the variables' own names do not count. */
  matchesBy: "names" | "paths";
  /** What people write between the parts of a name or a path. */
  separator: "/" | ".";
  /** The side that has objects, but is known by its variables' own names as the other has none. */
  byOwnNames?: "wanted" | "stored";
  /** Set where no known loader brings the sides together, so they may be of different frameworks. */
  withoutLoader?: "same-format" | "across-formats";
  /** What to call the expected side. */
  side: "graph" | "program";
  checkpoint: TensorStore;
  rows: ComparedKey[];
  /** In the store's order. */
  unused: StoredTensor[];
  /** By key, for whichever sides are object-based. */
  objects?: { wanted: Map<string, ObjectValue>; stored: Map<string, ObjectValue> };
  /** Known only of a running program. */
  untracked?: Untracked[];
  /** Keys that the loader reads for its own use. */
  alsoRead?: string[];
  /** An object graph could not be read, so keys stood in for paths. */
  aliasesUnknown?: boolean;
  tensorflowError?: string;
}

export function sameShape(a: readonly number[], b: readonly number[]): boolean {
  return a.length === b.length && a.every((size, axis) => size === b[axis]);
}

export function shapeFits({ shape, shapeRule }: Wanted, stored: readonly number[]): boolean {
  if (!shape || shapeRule === "any") return true;
  if (shapeRule === "same-count") return elementCount(shape) === elementCount(stored);
  return (
    shape.length === stored.length && shape.every((size, axis) => size < 0 || size === stored[axis])
  );
}

export function compareOne(wanted: Wanted, stored: StoredTensor | undefined): ComparedKey {
  if (!stored) return { wanted, stored, status: "missing" };
  if (wanted.dtype !== stored.dtype) return { wanted, stored, status: "dtype" };
  return { wanted, stored, status: shapeFits(wanted, stored.shape) ? "match" : "shape" };
}

export function unusedBy(rows: readonly ComparedKey[], checkpoint: TensorStore): StoredTensor[] {
  const used = new Set<StoredTensor>();
  for (const { stored } of rows) if (stored) used.add(stored);
  const configEnding = `/${CONFIG_ATTRIBUTE}`;
  const isBookkeeping = (key: string) => key === OBJECT_GRAPH_KEY || key.endsWith(configEnding);
  const unused: StoredTensor[] = [];
  for (const tensor of checkpoint.tensors.values())
    if (!used.has(tensor) && !isBookkeeping(tensor.key)) unused.push(tensor);
  return unused;
}

export const hasUnfitValue = ({ rows }: Comparison) =>
  rows.some(({ status }) => status === "shape" || status === "dtype");
