// The exact comparison with the inferred pairing laid over it: what every cause is read from.
import { KeyMap, valuesOf } from "../../base/key-map.js";
import {
  type ComparedKey,
  type Comparison,
  compareOne,
  shapeFits,
} from "../../model/comparison.js";
import type { Guess } from "../../report/types.js";
import type { Doubt, Link, Pairing } from "../pairing/types.js";
import type { Tensor } from "../vocabulary/roles.js";
import { guessesOf } from "./guesses.js";
import { type Linked, linkTensors } from "./link-tensors.js";
import { REORDERED } from "./listed-slots.js";
import { type Sides, sidesOf } from "./sides.js";

export interface Pair extends Link {
  wanted: Tensor;
  stored: Tensor;
  /** Whether TensorFlow reads something else for it, or nothing. */
  renamed: boolean;
  /** How the two compare. */
  row: ComparedKey;
}

/** An unpaired average that is read in its variable's place, with that variable under another name. */
export interface Stranded extends Link {
  fits: boolean;
}

/** What several causes look for among the pairs, found once. */
export function surveyPairs(pairs: readonly Pair[]) {
  return {
    allPairs: pairs,
    reshaped: pairs.filter(({ row, stored }) => !shapeFits(row.wanted, stored.shape ?? [])),
    retyped: pairs.filter(({ row }) => row.status === "dtype"),
    /** Where a whole model moved, all its pairs share one list. */
    changeLists: new Set(pairs.map(({ changes }) => changes)),
  };
}

export interface Situation extends ReturnType<typeof surveyPairs> {
  comparison: Comparison;
  wanted: Tensor[];
  stored: Tensor[];
  /** By wanted key, for every tensor with a counterpart. */
  pairs: Map<string, Pair>;
  doubts: Doubt[];
  /** By wanted key, for the pairs that are not proven and for the tensors in doubt. */
  guesses: Map<string, Guess>;
  copies?: Pairing["copies"];
  /** Wanted, with no counterpart and no candidate for one. */
  unpaired: Tensor[];
  stranded: Stranded[];
  /** The slots of weights that were frozen when the checkpoint was saved, where the order changed. */
  newlyTrained: Tensor[];
  /** Stored, and nobody's counterpart. */
  leftover: Tensor[];
}

export const keysOf = (items: readonly { key: string }[]) => items.map(({ key }) => key);

/** A variable that only its average implies is no tensor of either side. */
const isReal = ({ wanted, stored }: Link) => "role" in wanted && "role" in stored;

function toPair({ comparison, rows, readBy }: Sides, link: Link): Pair {
  const own = rows.get(link.wanted.key) as ComparedKey;
  const renamed = readBy(link.wanted) !== link.stored;
  const row = renamed
    ? compareOne(own.wanted, comparison.checkpoint.tensors.get(link.stored.key))
    : own;
  const { wanted, stored, changes, guess } = link as Pair;
  return { wanted, stored, changes: renamed ? changes : [], guess: renamed && guess, renamed, row };
}

/** `some` holds only keys of `tensors`, so its size tells when it holds them all. */
const without = (tensors: Tensor[], some: ReadonlyMap<string, unknown>) =>
  some.size === tensors.length ? [] : tensors.filter(({ key }) => !some.has(key));

/** The links between real tensors. Where there is none, a counterpart is what the loader reads. */
function pairsOf(sides: Sides, { links, doubts, misread }: Linked) {
  const { comparison, wanted, readBy } = sides;
  const doubted = new Set(doubts.flatMap((doubt) => [...doubt.wanted, ...doubt.stored]));
  const pairs = new KeyMap<Pair>();
  const taken = new KeyMap<true>();
  const add = (link: Link) => {
    pairs.set(link.wanted.key, toPair(sides, link));
    taken.set(link.stored.key, true);
  };
  for (const link of links.values()) {
    // With equal paths and still no value, it is the loader's binding that failed, not a name.
    const explains = link.changes.length > 0 || readBy(link.wanted) === link.stored;
    if (explains && isReal(link) && !doubted.has(link.wanted)) add(link);
  }
  for (const tensor of without(wanted, pairs)) {
    const source = !doubted.has(tensor) && readBy(tensor);
    if (!source || doubted.has(source) || misread.has(tensor)) continue;
    if (!taken.has(source.key) || comparison.byOwnNames === "stored")
      add({ wanted: tensor, stored: source, changes: [] });
  }
  return { pairs, taken };
}

function strandedAverages({ comparison, rows }: Sides, unpaired: Tensor[], { links }: Pairing) {
  return unpaired.flatMap((tensor): Stranded[] => {
    const { role } = tensor;
    const link = role.kind === "average" && !rows.has(role.base) && links.get(role.base);
    const source =
      link && link.changes.length > 0 && comparison.checkpoint.tensors.get(link.stored.key);
    if (!source) return [];
    const { status } = compareOne((rows.get(tensor.key) as ComparedKey).wanted, source);
    return [{ ...link, wanted: tensor, fits: status === "match" }];
  });
}

/** `isBuiltTwice` says that something besides the names shows a second build. */
export function assess(comparison: Comparison, isBuiltTwice = false): Situation {
  const sides = sidesOf(comparison);
  const { wanted, stored, rows } = sides;
  const linked = linkTensors(sides, isBuiltTwice);
  const { pairs, taken } = pairsOf(sides, linked);
  const doubts = linked.doubts
    .map((doubt) => ({ ...doubt, wanted: doubt.wanted.filter(({ key }) => rows.has(key)) }))
    .filter((doubt) => doubt.wanted.length > 0);
  const doubted = new Set(doubts.flatMap((doubt) => doubt.wanted));
  const survey = surveyPairs(valuesOf(pairs));
  const newlyTrained = survey.changeLists.has(REORDERED) ? linked.misread : new Set<Tensor>();
  const unpaired = without(wanted, pairs).filter(
    (tensor) => !doubted.has(tensor) && !newlyTrained.has(tensor),
  );
  const stranded = strandedAverages(sides, unpaired, linked);
  const inDoubt = [...doubted].flatMap(({ key }) => linked.links.get(key) ?? []).filter(isReal);
  return {
    comparison,
    wanted,
    stored,
    pairs,
    ...survey,
    doubts,
    guesses: guessesOf(
      (survey.allPairs as readonly Link[]).concat(stranded.filter(isReal), inDoubt),
      doubts,
      stored,
    ),
    copies: linked.copies,
    unpaired,
    stranded,
    newlyTrained: [...newlyTrained],
    leftover: without(stored, taken),
  };
}
