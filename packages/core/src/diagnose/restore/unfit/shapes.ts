// The three causes that are read from shapes, which share out the reshaped tensors between them.

import { groupBy, unique } from "../../../base/collections.js";
import { counted, formatShape, listed } from "../../../base/wording.js";
import { sameShape } from "../../../model/comparison.js";
import { advice, finding } from "../../../report/build.js";
import type { Finding } from "../../../report/types.js";
import { TRANSPOSE, useTrainedSettings, useTrainedSize } from "../../vocabulary/advice.js";
import { countsPositions } from "../../vocabulary/heads.js";
import { isWeight, type Tensor } from "../../vocabulary/roles.js";
import { type Cause, type Inquiry, layersOf, sortedKeys } from "../cause.js";
import type { Pair } from "../situation.js";
import {
  isMultiple,
  isTransposed,
  outputChanges,
  positionalMisfits,
  type SizeChange,
  sizeChanges,
} from "./resizing.js";

/** More sizes than this that change apart from each other are one cause: another configuration. */
const MOST_GROUPS = 3;

const pairsOf = (changes: SizeChange[]) =>
  unique(changes.flatMap(({ uses }) => uses.map(({ pair }) => pair)));
const layers = (inquiry: Inquiry, pairs: Pair[]) =>
  listed(
    layersOf(
      inquiry,
      pairs.map(({ wanted }) => wanted),
    ),
  );
const spell = ({ saved, wanted }: SizeChange) => `${saved} to ${wanted}`;

function silence({ advice: { reshapingIsSilent } }: Inquiry, pairs: Pair[]): string[] {
  const overwritten = pairs.every(({ row }) => row.wanted.shapeRule === "overwritten");
  return overwritten && reshapingIsSilent ? [reshapingIsSilent] : [];
}

type Parts = Pick<Finding, "code" | "title" | "evidence" | "fixes"> & Partial<Finding>;

function outputSizeChanged(inquiry: Inquiry, outputs: Map<SizeChange, string>): Parts {
  const changes = [...outputs.keys()];
  const pairs = pairsOf(changes);
  const touched = layersOf(
    inquiry,
    pairs.map(({ wanted }) => wanted),
  );
  const positions = pairs.every(({ wanted }) => countsPositions(wanted.key));
  const rows = positions ? "number of positions" : "vocabulary";
  const what = [...outputs.values()].includes("embedding") ? rows : "number of outputs";
  return {
    code: "output-size-changed",
    confidence: "likely",
    title: `The ${what} changed from ${listed(changes.map(spell))}`,
    evidence: [
      `Only ${listed(touched)} ${touched.length > 1 ? "differ" : "differs"} in this size; no layer of the body takes it in.`,
    ],
    fixes: [
      ...inquiry.advice.newHead(inquiry.restoreFix, inquiry.salvage),
      useTrainedSize(listed(changes.map(({ saved }) => String(saved)))),
    ],
  };
}

function shapeTransposed(inquiry: Inquiry, pairs: Pair[]): Parts {
  return {
    code: "shape-transposed",
    confidence: "likely",
    title: `${counted(pairs.length, "tensor has its", "tensors have their")} axes in another order`,
    evidence: [
      `The sizes in ${layers(inquiry, pairs)} are the same, as after a conversion from a framework with another layout.`,
    ],
    fixes: [TRANSPOSE],
  };
}

const CELLS = new Map([
  [1, "a simple RNN"],
  [3, "a GRU"],
  [4, "an LSTM"],
]);

/** A Keras cell's recurrent kernel is as many squares wide as the cell has gates. */
function otherCell(pairs: Pair[]): { saved: string; wanted: string } | undefined {
  const cellOf = ({ shape }: Tensor) => CELLS.get((shape?.[1] ?? 0) / (shape?.[0] ?? 0));
  const pair = pairs.find(({ wanted }) => wanted.path.at(-1) === "recurrent_kernel");
  const [saved, wanted] = pair ? [cellOf(pair.stored), cellOf(pair.wanted)] : [];
  return saved && wanted && saved !== wanted ? { saved, wanted } : undefined;
}

function isGruBias({ wanted, stored }: Pair): boolean {
  const [flat = [], doubled = []] = [wanted.shape ?? [], stored.shape ?? []].sort(
    (a, b) => a.length - b.length,
  );
  const inCell = /(^|\/)(cell|\w*gru\w*)\/bias$/.test(wanted.path.join("/"));
  return inCell && flat.length === 1 && sameShape(doubled, [2, ...flat]);
}

function shapeMismatch(inquiry: Inquiry, changes: SizeChange[], pairs: Pair[]): Parts {
  const cell = otherCell(pairs);
  if (cell) {
    return {
      code: "shape-mismatch",
      confidence: "likely",
      title: `What was saved as ${cell.saved} is now ${cell.wanted}`,
      evidence: [`The number of gates differs in ${layers(inquiry, pairs)}.`],
      fixes: [
        advice(`Build it as ${cell.saved}; no other cell can use its weights.`),
        ...inquiry.restoreFix,
      ],
    };
  }
  if (pairs.every(isGruBias)) {
    const setting = `reset_after=${pairs[0]?.stored.shape?.length === 2 ? "True" : "False"}`;
    return {
      code: "shape-mismatch",
      confidence: "likely",
      title: `The GRU was saved with ${setting}`,
      evidence: [
        `With reset_after, the default since TensorFlow 2.0, ${layers(inquiry, pairs)} has two rows of biases, and without it one.`,
      ],
      fixes: [advice(`Pass ${setting} to the layer.`)],
    };
  }
  const ascending = changes.toSorted((a, b) => a.saved - b.saved);
  const [main] = ascending;
  const [first] = pairs;
  const title = main
    ? `${changes.length > 1 ? "Sizes" : "A size"} changed from ${listed(ascending.map(spell))}`
    : `The rank changed, as from ${formatShape(first?.stored.shape ?? null)} to ${formatShape(first?.wanted.shape ?? null)}`;
  return {
    code: "shape-mismatch",
    title,
    evidence: [`It touches ${layers(inquiry, pairs)}.`],
    fixes: [
      main
        ? useTrainedSettings(
            `, in which ${changes.length > 1 ? "the first of these" : "this size"} is ${main.saved}`,
          )
        : advice(
            `Declare the variables with the saved shapes. ${inquiry.advice.reshapes ?? ""}`.trim(),
          ),
      ...inquiry.restoreFix,
    ],
  };
}

/** Changes go together when one tensor has both, or one is a multiple of the other. */
function related(changes: SizeChange[]): SizeChange[][] {
  const MOST_COMPARED = 200;
  if (changes.length > MOST_COMPARED) return [changes];
  let groups: SizeChange[][] = [];
  for (const change of changes) {
    const own = new Set(pairsOf([change]));
    const touches = (group: SizeChange[]) =>
      group.some(
        (other) =>
          isMultiple(other, change) ||
          isMultiple(change, other) ||
          other.uses.some(({ pair }) => own.has(pair)),
      );
    groups = [
      ...groups.filter((group) => !touches(group)),
      [...groups.filter(touches).flat(), change],
    ];
  }
  return groups.length > MOST_GROUPS ? [changes] : groups;
}

export const shapeChanges: Cause = (inquiry) => {
  const misfits = new Set(positionalMisfits(inquiry));
  const reshaped = inquiry.reshaped.filter((pair) => !misfits.has(pair));
  // State that has a resized weight's shapes merely follows it, and is no evidence of its own.
  const shapesOf = ({ wanted, stored }: Pair) => `${wanted.shape} ${stored.shape}`;
  const weightShapes = new Set(reshaped.filter(({ wanted }) => isWeight(wanted)).map(shapesOf));
  const follows = (pair: Pair) => !isWeight(pair.wanted) && weightShapes.has(shapesOf(pair));
  const followers = groupBy(reshaped.filter(follows), shapesOf);
  const leaders = reshaped.filter((pair) => !follows(pair));

  // Two widths that traded places also swap a matrix's axes, but then its bias changes too.
  // Attention's biases have two axes: the heads, and their size.
  const isBias = ({ wanted }: Pair) => wanted.shape?.length === 1 || wanted.path.at(-1) === "bias";
  const resizedVectors = new Set(sizeChanges(leaders.filter(isBias)).map(spell));
  const swapped = (pair: Pair) =>
    isTransposed(pair) && !sizeChanges([pair]).some((change) => resizedVectors.has(spell(change)));
  const transposed = leaders.filter(swapped);
  const resized = leaders.filter((pair) => !swapped(pair));
  const changes = sizeChanges(resized);
  const outputs = outputChanges(changes);
  const groups = related(changes.filter((change) => !outputs.has(change)));
  // A rank that changes along with a size in its layer, as a GRU's bias does, has the same cause.
  const layerOf = ({ wanted }: Pair) => wanted.path.slice(0, -1).join("/") || wanted.key;
  const groupOfLayer = new Map(
    groups.flatMap((group) => pairsOf(group).map((pair) => [layerOf(pair), group] as const)),
  );
  const otherRank = groupBy(
    resized.filter(({ wanted, stored }) => wanted.shape?.length !== stored.shape?.length),
    (pair) => groupOfLayer.get(layerOf(pair)),
  );

  const found: [Pair[], (pairs: Pair[]) => Parts][] = [
    [pairsOf([...outputs.keys()]), () => outputSizeChanged(inquiry, outputs)],
    [transposed, (pairs) => shapeTransposed(inquiry, pairs)],
    ...groups.map((group): [Pair[], (pairs: Pair[]) => Parts] => [
      [...pairsOf(group), ...(otherRank.get(group) ?? [])],
      (pairs) => shapeMismatch(inquiry, group, pairs),
    ]),
    [otherRank.get(undefined) ?? [], (pairs) => shapeMismatch(inquiry, [], pairs)],
  ];
  return found.flatMap(([pairs, describe]) => {
    if (pairs.length === 0) return [];
    const parts = describe(pairs);
    const all = [
      ...pairs,
      ...unique(pairs.map(shapesOf)).flatMap((shapes) => followers.get(shapes) ?? []),
    ];
    return finding({
      ...parts,
      evidence: [...parts.evidence, ...silence(inquiry, pairs)],
      keys: sortedKeys(all.map(({ wanted }) => wanted)),
    });
  });
};
