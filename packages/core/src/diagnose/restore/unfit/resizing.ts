// Which sizes changed between paired tensors, and which of those are a head's or an embedding's.

import { groupBy } from "../../../base/collections.js";
import { compareNaturally } from "../../../base/names.js";
import { roleOf } from "../../pairing/words.js";
import { hasRowPerClass, mayBeEmbedding, mayBeHead } from "../../vocabulary/heads.js";
import { isWeight } from "../../vocabulary/roles.js";
import type { Pair, Situation } from "../situation.js";

export interface SizeUse {
  pair: Pair;
  axis: number;
}

/** One size, as saved and as wanted, with everywhere that it changed so. */
export interface SizeChange {
  saved: number;
  wanted: number;
  uses: SizeUse[];
}

/** Past this many distinct changes it is another configuration, and comparing them all is idle. */
const MOST_CHANGES = 500;

const rankOf = ({ wanted }: Pair) => wanted.shape?.length ?? 0;
/** Scopes further out name the whole model or a part of it, not this layer. */
const nameOf = ({ wanted }: Pair) => wanted.path.slice(-3).join("/");
const isNamedHead = (pair: Pair) => mayBeHead(nameOf(pair));

export function isTransposed({ wanted, stored }: Pair): boolean {
  const sorted = (shape: number[] | null) => shape?.toSorted((a, b) => a - b).join();
  return sorted(wanted.shape) === sorted(stored.shape);
}

/** Optimizer state kept in a list whose misfit no resized weight explains: the list is another. */
export function positionalMisfits({ reshaped }: Situation): Pair[] {
  const shapesOf = ({ wanted, stored }: Pair) => `${wanted.shape} ${stored.shape}`;
  const explained = new Set(reshaped.filter(({ wanted }) => isWeight(wanted)).map(shapesOf));
  return reshaped.filter(
    (pair) =>
      pair.wanted.role.kind === "counter" &&
      pair.wanted.optimizer &&
      !explained.has(shapesOf(pair)),
  );
}

export function sizeChanges(pairs: readonly Pair[]): SizeChange[] {
  const uses = pairs.flatMap((pair) => {
    const [wanted, saved] = [pair.wanted.shape ?? [], pair.stored.shape ?? []];
    if (wanted.length !== saved.length) return [];
    return wanted.flatMap((size, axis) =>
      size < 0 || size === saved[axis]
        ? []
        : [{ pair, axis, wanted: size, saved: saved[axis] as number }],
    );
  });
  return Array.from(
    groupBy(uses, ({ saved, wanted }) => `${saved} ${wanted}`).values(),
    (group) => ({
      saved: group[0]?.saved ?? 0,
      wanted: group[0]?.wanted ?? 0,
      uses: group,
    }),
  );
}

/** Flattening and gates multiply a width by a whole number. */
export function isMultiple(large: SizeChange, small: SizeChange): boolean {
  const factor = large.saved / small.saved;
  return Number.isInteger(factor) && factor > 1 && large.wanted === small.wanted * factor;
}

function comesBefore(a: Pair, b: Pair): boolean {
  const [first, second] = [a.row.wanted.order, b.row.wanted.order];
  return first !== undefined && second !== undefined
    ? first < second
    : compareNaturally(a.wanted.key, b.wanted.key) < 0;
}

interface Flow {
  change: SizeChange;
  /** Layers that put out this size, embeddings of this length, and layers that take it in. */
  makers: Pair[];
  embeddings: Pair[];
  takers: Pair[];
  normalised: boolean;
}

function flowOf(change: SizeChange): Flow {
  const flow: Flow = { change, makers: [], embeddings: [], takers: [], normalised: false };
  const layerOf = ({ wanted }: Pair) => wanted.path.slice(0, -1).join("/");
  const vectors = change.uses.filter(({ pair }) => rankOf(pair) === 1).map(({ pair }) => pair);
  const biased = new Set(vectors.map(layerOf));
  const outputs = change.uses.some(
    ({ pair, axis }) => rankOf(pair) > 1 && axis === rankOf(pair) - 1,
  );
  flow.normalised = vectors.some(({ wanted }) =>
    /gamma|beta|mean|variance/.test(roleOf(wanted.path.at(-1) ?? "") ?? ""),
  );
  for (const { pair, axis } of change.uses) {
    const rows = axis === 0 && rankOf(pair) === 2;
    if (axis === rankOf(pair) - 1) flow.makers.push(pair);
    else if (rows && (pair.row.wanted.isEmbedding || mayBeEmbedding(nameOf(pair))))
      flow.embeddings.push(pair);
    // A head may be stored as [classes, width], as BERT's is: then no layer puts that size out.
    else if (rows && !outputs && (biased.has(layerOf(pair)) || hasRowPerClass(nameOf(pair))))
      flow.makers.push(pair);
    else flow.takers.push(pair);
  }
  return flow;
}

/** A recurrent cell's gates or attention's joint projection: a few of the body's widths side by side. */
function isFused({ change, makers }: Flow, flows: Flow[]): boolean {
  const MOST_FUSED = 4;
  if (makers.some(({ wanted }) => wanted.path.at(-1) === "recurrent_kernel")) return true;
  if (makers.length === 0 || makers.some(isNamedHead)) return false;
  return flows.some(
    ({ change: width, takers }) =>
      takers.length > 0 && isMultiple(change, width) && change.saved <= MOST_FUSED * width.saved,
  );
}

/** The length of an embedding's rows is a width of the model, even if no saved layer takes it in. */
function isEmbeddingWidth({ makers, embeddings }: Flow): boolean {
  const isTable = ({ wanted }: Pair) => roleOf(wanted.path.at(-1) ?? "") === "embedding";
  return (
    embeddings.length === 0 && makers.every((pair) => rankOf(pair) === 2) && makers.some(isTable)
  );
}

/** The changes that end at a head or start at an embedding, and that no layer of the body shares. */
export function outputChanges(changes: SizeChange[]): Map<SizeChange, "head" | "embedding"> {
  if (changes.length === 0 || changes.length > MOST_CHANGES) return new Map();
  const flows = changes.map(flowOf);
  // A size that layers take in but none puts out is derived from another: flattened, joined or gated.
  const derived = flows.filter(
    ({ takers, makers }) => takers.length > 0 && !makers.some((pair) => rankOf(pair) > 1),
  );
  const feedsBody = ({ change, makers }: Flow) =>
    derived.some(({ change: other, takers }) => {
      const joined =
        other.wanted - other.saved === change.wanted - change.saved && other.saved > change.saved;
      const follows = takers.some((taker) => makers.some((maker) => !comesBefore(taker, maker)));
      const named = makers.some(isNamedHead);
      return (
        follows &&
        !(named && joined) &&
        (joined || isMultiple(other, change) || isMultiple(change, other))
      );
    });
  // A lone tensor that changed on several axes has simply another shape.
  const axesChanged = groupBy(
    changes.flatMap(({ uses }) => uses),
    ({ pair }) => pair,
  );
  const standsApart = ({ change }: Flow) =>
    change.uses.length > 1 ||
    change.uses.some(
      ({ pair }) =>
        axesChanged.get(pair)?.length === 1 && pair.row.wanted.shapeRule !== "same-count",
    );
  const isInBody = (flow: Flow) =>
    flow.takers.length > 0 ||
    flow.normalised ||
    feedsBody(flow) ||
    isFused(flow, flows) ||
    isEmbeddingWidth(flow);
  const outputs = flows.filter((flow) => standsApart(flow) && !isInBody(flow));
  return new Map(
    outputs.map((flow) => [flow.change, flow.embeddings.length > 0 ? "embedding" : "head"]),
  );
}
