// Layers that are the same on both sides, in another size. The causes are those of any restore.
import { formatShape } from "../../base/wording.js";
import type { ExpectedWeight } from "../../loaders/keras-weights/expectation.js";
import { plainAdvice } from "../../loaders/names/advice.js";
import { type Comparison, compareOne } from "../../model/comparison.js";
import type { StoredTensor } from "../../model/store.js";
import { advice } from "../../report/build.js";
import type { Finding } from "../../report/types.js";
import { type Pair, surveyPairs } from "../restore/situation.js";
import { shapeChanges } from "../restore/unfit/shapes.js";
import type { Tensor } from "../vocabulary/roles.js";
import { loadWhatFits } from "./advice.js";
import type { Match, WeightLink } from "./match.js";
import { titleOf, type Unit } from "./units.js";

function tensorOf({ key, name, shape }: ExpectedWeight, unit: Unit): Tensor {
  const cell = unit.weights[1]?.name === "recurrent_kernel" ? ["cell"] : [];
  const path = [...titleOf(unit).split("/"), ...cell, name];
  return { key, path, dtype: "", shape, role: { kind: "weight" } };
}

/** A Dense layer behind Flatten takes one row for each position and channel of the image. */
function withInputSize(found: Finding, { expected, saved, pairs, wanted }: Match): Finding {
  const [only, other] = found.keys.map((key) => pairs.get(key));
  if (found.code !== "shape-mismatch" || !only || other) return found;
  const [[rows = 0, width], [savedRows = 0, savedWidth]] = [
    only.wanted.shape ?? [],
    only.stored.shape ?? [],
  ];
  if (only.wanted.shape?.length !== 2 || width !== savedWidth) return found;
  const [now, then] = [expected.model.inputShape, saved.model.inputShape];
  if (now && then) {
    if (`${now}` === `${then}`) return found;
    return {
      ...found,
      title: `The input's shape changed from ${formatShape(then)} to ${formatShape(now)}`,
      evidence: [
        `So ${titleOf(only.link.wanted)} takes ${rows} values, and was saved with ${savedRows}.`,
      ],
      fixes: [
        advice(`Build the model for inputs of ${formatShape(then)}.`),
        ...found.fixes.slice(1),
      ],
    };
  }
  const before = wanted.slice(0, wanted.indexOf(only.link.wanted));
  const kernel = before.findLast(({ weights }) => (weights[0]?.shape?.length ?? 0) > 1)?.weights[0];
  const channels = (kernel?.shape?.length ?? 0) > 2 ? (kernel?.shape?.at(-1) as number) : 0;
  if (!channels || rows % channels || savedRows % channels) return found;
  const flattened = `It follows a convolution of ${channels} channels, so it was saved for ${savedRows / channels} positions and now gets ${rows / channels}. Behind Flatten, that comes of another image size or another pooling.`;
  return { ...found, evidence: [...found.evidence, flattened] };
}

export function sizeChanges(match: Match, comparison: Comparison): Finding[] {
  const toPair = ({ wanted, stored, link }: WeightLink, order: number): Pair => {
    const source = match.store.tensors.get(stored.key) as StoredTensor;
    const { key, shape, name } = wanted;
    const isEmbedding = name === "embeddings";
    return {
      wanted: tensorOf(wanted, link.wanted),
      stored: tensorOf(stored, link.stored),
      changes: [],
      renamed: false,
      row: compareOne(
        { key, shape, dtype: source.dtype, shapeRule: "must-match", order, isEmbedding },
        source,
      ),
    };
  };
  const pairs = [...match.pairs.values()].map(toPair);
  if (pairs.every(({ row }) => row.status === "match")) return [];
  const found = shapeChanges({
    comparison,
    wanted: pairs.map(({ wanted }) => wanted),
    stored: pairs.map(({ stored }) => stored),
    pairs: new Map(pairs.map((pair) => [pair.wanted.key, pair])),
    ...surveyPairs(pairs),
    doubts: [],
    guesses: new Map(),
    unpaired: [],
    stranded: [],
    newlyTrained: [],
    leftover: [],
    missingState: [],
    displacedState: [],
    advice: plainAdvice,
    salvage: undefined,
    restoreFix: loadWhatFits(match),
    explained: new Set(),
  });
  return found.map((each) => withInputSize(each, match));
}
