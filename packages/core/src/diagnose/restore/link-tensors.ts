// Pairs the weights of both sides, from what is beyond doubt to what is only likely, and then the state.
import { valuesOf } from "../../base/key-map.js";
import { JOINT, samePath } from "../pairing/layers.js";
import { isPositionEdge } from "../pairing/names/known-names.js";
import { pairWeights } from "../pairing/pair-weights.js";
import { contradictedLinks, pairByGivenNames } from "../pairing/proof/given-names.js";
import { mayBeTransposed } from "../pairing/proof/layouts.js";
import type { Item, Link, Pairing } from "../pairing/types.js";
import { isWeight, type Tensor, weightsAmong } from "../vocabulary/roles.js";
import { linkListedSlots, REORDERED } from "./listed-slots.js";
import { pairState } from "./pair-state.js";
import type { Sides } from "./sides.js";

export interface Linked extends Pairing {
  /** Slots for which the loader would read those of another variable, and which have no others. */
  misread: Set<Tensor>;
}

const isRenumbered = ({ changes }: Link) => changes.some(({ kind }) => kind === "number");
/** Keras 3 reaches a trained weight through its place in the optimizer's list, before its layer. */
const isKeyedByOptimizer = (item?: Item) => !!item?.key.includes("/_trainable_variables/");
const positionsOf = ({ path }: Item) =>
  path.filter((edge) => /^\d+$/.test(edge) || isPositionEdge(edge)).join();
const isFoundByPosition = (item: Item) => isKeyedByOptimizer(item) || positionsOf(item) !== "";

/** A side that holds only a variable's average still says that the variable exists. */
function impliedVariables(tensors: Tensor[]): Item[] {
  if (tensors.every(isWeight)) return [];
  const keys = new Set(tensors.map(({ key }) => key));
  const implied = tensors.flatMap(({ role, dtype, shape }) =>
    // A debiased average's step count does not have its variable's shape.
    "base" in role && !keys.has(role.base) && !role.name.includes("/local_step")
      ? [[role.base, { key: role.base, path: role.base.split("/"), dtype, shape }] as const]
      : [],
  );
  return [...new Map(implied).values()];
}

/**
 * What an alias fills is settled, whatever the two paths look like. One that leads through a position
 * may lead to a neighbour, so it is believed only where it leaves no weight unfilled.
 */
function aliasesOf({ comparison, wanted, rows, readBy }: Sides): Map<Tensor, Tensor> {
  const aliases = new Map<Tensor, Tensor>();
  if (!comparison.objects) return aliases;
  const matches = ({ key }: Tensor) => rows.get(key)?.status === "match";
  const allFilled = wanted.filter(isWeight).every(matches);
  for (const tensor of wanted.filter(matches)) {
    const source = readBy(tensor);
    if (!source || samePath(tensor, source)) continue;
    const byPosition =
      comparison.matchesBy === "paths" &&
      isWeight(tensor) &&
      [tensor, source].every(isFoundByPosition);
    if (allFilled || !byPosition) aliases.set(tensor, source);
  }
  return aliases;
}

/** A pair that rests on positions is only a guess where the variables' own names speak against it. */
function doubtByOwnNames(
  links: readonly Link[],
  strangers: Map<Item, string>,
  { stored, readBy }: Sides,
): void {
  if (!stored.some(({ ownName }) => ownName) && strangers.size === 0) return;
  const savedLayers = new Set(stored.flatMap((tensor) => strangers.get(tensor) ?? []));
  const contradicted = new Set(contradictedLinks(links));
  for (const link of savedLayers.size + contradicted.size > 0 ? links : []) {
    const [ours, theirs] = [strangers.get(link.wanted), strangers.get(link.stored)];
    const isOther = ours !== undefined && theirs !== undefined && ours !== theirs;
    const isMoved = positionsOf(link.wanted) !== positionsOf(link.stored);
    const isDoubtful = isOther
      ? isMoved || savedLayers.has(ours)
      : isMoved && contradicted.has(link);
    if (isDoubtful && readBy(link.wanted) !== link.stored) link.guess = true;
  }
}

/** Tells weights that traded places from those that moved along. */
function markReordered(links: readonly Link[], { readBy }: Sides): void {
  const misread = links.filter(({ wanted, stored }) => readBy(wanted) !== stored);
  const renumbered = misread.filter(isRenumbered);
  const vacated = new Set(renumbered.map(({ stored }) => stored.path.join(JOINT)));
  if (renumbered.every(({ wanted }) => vacated.has(wanted.path.join(JOINT))))
    for (const link of renumbered) link.changes = REORDERED;
  const inPlace = misread.filter(({ changes }) => changes.length === 0);
  if (inPlace.some(({ wanted, stored }) => [wanted, stored].some(isKeyedByOptimizer)))
    for (const link of inPlace) link.changes = REORDERED;
}

/**
 * While a key that the loader finds is itself unsettled, handing names on would hide that: the copy
 * would load, with a neighbour's weights. So those moves wait with it, and the error stands.
 */
function holdBackShifts(
  links: readonly Link[],
  { doubts, copies }: Pairing,
  { readBy, rows }: Sides,
): void {
  const guessed = links.filter(({ guess }) => guess);
  const hidesDoubt =
    [...guessed.map(({ wanted }) => wanted), ...doubts.flatMap(({ wanted }) => wanted)].some(
      readBy,
    ) || guessed.some(({ stored }) => rows.has(stored.key));
  for (const link of hidesDoubt ? links : []) {
    const isCopy = copies && link.changes.some(({ kind }) => kind === "copy");
    const handsOn =
      isRenumbered(link) || (!isCopy && (readBy(link.wanted) || rows.has(link.stored.key)));
    if (handsOn && readBy(link.wanted) !== link.stored) link.guess = true;
  }
}

export function linkTensors(sides: Sides, isBuiltTwice: boolean): Linked {
  const { comparison, wanted, stored, readBy } = sides;
  const [ours, theirs] = [weightsAmong(wanted), weightsAmong(stored)];
  const given = pairByGivenNames(ours, theirs);
  // An attribute's name is its author's choice too, and the loader goes by that.
  const named = given.pairs.filter(([tensor]) => {
    const source = readBy(tensor);
    return !source || [tensor, source].some(isFoundByPosition);
  });
  const claimed = new Set(named.flat());
  const aliases = [...aliasesOf(sides)].filter(
    (pair) => !pair.some((tensor) => claimed.has(tensor)),
  );
  const pairing = pairWeights(
    (ours as Item[]).concat(impliedVariables(wanted)),
    (theirs as Item[]).concat(impliedVariables(stored)),
    {
      mayBeCopy: comparison.matchesBy === "names",
      isBuiltTwice,
      known: [...named, ...aliases.filter(([tensor]) => isWeight(tensor))],
    },
  );
  const { links, doubts } = pairing;
  for (const [tensor, source] of aliases)
    links.set(tensor.key, { wanted: tensor, stored: source, changes: [] });
  const weights = valuesOf(links);
  doubtByOwnNames(weights, given.strangers, sides);
  if (comparison.matchesBy === "paths") markReordered(weights, sides);
  for (const link of comparison.withoutLoader ? weights : [])
    if (mayBeTransposed(link.wanted, link.stored)) link.guess = true;
  holdBackShifts(weights, pairing, sides);

  const aliased = new Set(aliases.map(([tensor]) => tensor));
  pairState(
    aliased.size > 0 ? wanted.filter((tensor) => !aliased.has(tensor)) : wanted,
    stored,
    links,
    doubts,
  );
  return { ...pairing, misread: linkListedSlots(sides, links) };
}
